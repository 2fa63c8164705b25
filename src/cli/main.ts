import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type { Argv, default as Yargs } from "yargs";
import { EXIT, type ExitCode } from "../core/options.js";
import { ConformError } from "../util/errors.js";
import { userShell } from "../util/shells/user-shell.js";
import { type Command, describeCommand, hideLoneDash, readOptions } from "./command.js";
import { carryOnWithoutOutput, catchWriteErrors, refuseLostOutput } from "./write-errors.js";

const require = createRequire(import.meta.url);
// Its ES module wraps the help in the middle of words.
const yargs: typeof Yargs = require("yargs/yargs");
const { version } = require("../../package.json") as { version: string };

type Loaders = Record<string, () => Promise<Command>>;

/** In the order of the help. Loading them all would take most of a short command's time. */
const COMMANDS_BY_TASK: Record<string, Loaders> = {
  "Start here": {
    doctor: async () => (await import("./doctor.js")).doctorCommand,
  },
  "Keep an agent working": {
    proxy: async () => (await import("./proxy.js")).proxyCommand,
  },
  "Find the layer that fails": {
    record: async () => (await import("./record.js")).recordCommand,
    attach: async () => (await import("./attach.js")).attachCommand,
    view: async () => (await import("./view.js")).viewCommand,
  },
  "Test a server, a model or a client": {
    run: async () => (await import("./run.js")).runCommand,
    promote: async () => (await import("./promote.js")).promoteCommand,
    merge: async () => (await import("./merge.js")).mergeCommand,
    serve: async () => (await import("./serve.js")).serveCommand,
  },
  "Report a fault": {
    minimize: async () => (await import("./minimize.js")).minimizeCommand,
    bisect: async () => (await import("./bisect.js")).bisectCommand,
    export: async () => (await import("./export.js")).exportCommand,
  },
  "Look into a model": {
    template: async () => (await import("./template.js")).templateCommand,
    parse: async () => (await import("./parse.js")).parseCommand,
  },
};

export const COMMANDS: Loaders = Object.assign({}, ...Object.values(COMMANDS_BY_TASK));

const HELP_WORDS = ["--help", "-h", "help"];
const MANUAL = fileURLToPath(new URL("../../docs/README.md", import.meta.url));

async function describeTask([task, loaders]: [string, Loaders]): Promise<string> {
  const width = Math.max(...Object.keys(COMMANDS).map((name) => name.length));
  const lines = Object.entries(loaders).map(
    async ([name, load]) => `  conform ${name.padEnd(width)}  ${(await load()).describe}`,
  );
  return [`${task}:`, ...(await Promise.all(lines))].join("\n");
}

/** yargs would show the flags of `run`, and cannot group commands. */
async function buildOverview(): Promise<string> {
  return [
    "conform finds out why tool calling breaks on a local model, and what cures it.",
    ...(await Promise.all(Object.entries(COMMANDS_BY_TASK).map(describeTask))),
    "conform COMMAND --help shows a command's flags and examples.\n" +
      "Without a command, conform does run, so conform FILE judges a recording or a log.\n" +
      `The manual is in ${MANUAL}`,
  ].join("\n\n");
}

/** The commands that these words may call. */
function commandsFor(argv: readonly string[]): string[] {
  const [first = ""] = argv;
  const names = Object.keys(COMMANDS);
  if (argv.length === 1 && first === "--version") return [];
  if (first !== "run" && names.includes(first)) return [first];
  // Flags may come before a command's name. Without one, it is `run`.
  return names.filter((name) => name === "run" || argv.includes(name));
}

function hintFor(message: string, argv: readonly string[]): string {
  const [first = ""] = argv;
  // npm's wrapper for PowerShell is a script, and a script does not get a bare `--`.
  if (message.startsWith("Unknown arg") && !argv.includes("--") && userShell() === "powershell")
    return "If you typed --, PowerShell has dropped it. Put it in quotes: '--'";
  if (/^Unknown arg.*\b(?:reasoning|chat-template|jinja)/.test(message))
    return "llama-server's own flags go last, after --";
  return `See conform ${Object.hasOwn(COMMANDS, first) ? first : "run"} --help`;
}

/** Parsing runs the command that the words name. `done` gets its exit code. */
export async function buildParser(
  argv: string[],
  columns: number,
  done: (code: ExitCode) => void,
): Promise<Argv> {
  const parser = yargs(argv.map(hideLoneDash))
    .scriptName("conform")
    .locale("en")
    .version(version)
    .alias("h", "help")
    .parserConfiguration({
      "populate--": true,
      "greedy-arrays": false,
      "parse-positional-numbers": false,
      "dot-notation": false,
    })
    .strict()
    .wrap(Math.min(120, columns))
    .exitProcess(false)
    .fail((message, error) => {
      throw error && error.name !== "YError"
        ? error
        : new ConformError(`${message.replaceAll("\0", "")}. ${hintFor(message, argv)}`);
    });
  for (const command of await Promise.all(commandsFor(argv).flatMap((name) => COMMANDS[name]?.() ?? [])))
    parser.command(
      command.usage,
      command.describe,
      (own) => describeCommand(own, command),
      async (parsed) => {
        if (command.isServer) carryOnWithoutOutput();
        done(await command.run(readOptions(command.options, parsed, argv)));
      },
    );
  return parser;
}

export async function main(argv: string[]): Promise<ExitCode> {
  catchWriteErrors();
  let code: ExitCode = EXIT.conforms;
  try {
    if (argv.length === 1 && HELP_WORDS.some((word) => word === argv[0])) {
      process.stdout.write(`${await buildOverview()}\n`);
    } else {
      const parser = await buildParser(argv, process.stdout.columns || Infinity, (exitCode) => {
        code = exitCode;
      });
      await parser.parseAsync();
    }
    await refuseLostOutput();
    return code;
  } catch (error) {
    const { complain } = await import("./output.js");
    complain(
      error instanceof ConformError
        ? error.message
        : `this is a fault in conform itself:\n${error instanceof Error ? error.stack : error}`,
    );
    return EXIT.couldNotRun;
  }
}
