import { createRequire } from "node:module";
import type { Argv, default as Yargs } from "yargs";
import { EXIT, type ExitCode } from "../core/options.js";
import { ConformError } from "../util/errors.js";
import { type Command, describeCommand, hideLoneDash, readOptions } from "./command.js";
import { carryOnWithoutOutput, catchWriteErrors, refuseLostOutput } from "./write-errors.js";

const require = createRequire(import.meta.url);
// Its ES module wraps the help in the middle of words.
const yargs: typeof Yargs = require("yargs/yargs");
const { version } = require("../../package.json") as { version: string };

/** In the order of the help. Loading them all would take most of a short command's time. */
export const COMMANDS: Record<string, () => Promise<Command>> = {
  doctor: async () => (await import("./doctor.js")).doctorCommand,
  run: async () => (await import("./run.js")).runCommand,
  record: async () => (await import("./record.js")).recordCommand,
  proxy: async () => (await import("./proxy.js")).proxyCommand,
  attach: async () => (await import("./attach.js")).attachCommand,
  promote: async () => (await import("./promote.js")).promoteCommand,
  merge: async () => (await import("./merge.js")).mergeCommand,
  view: async () => (await import("./view.js")).viewCommand,
  serve: async () => (await import("./serve.js")).serveCommand,
  minimize: async () => (await import("./minimize.js")).minimizeCommand,
  bisect: async () => (await import("./bisect.js")).bisectCommand,
  export: async () => (await import("./export.js")).exportCommand,
  parse: async () => (await import("./parse.js")).parseCommand,
  template: async () => (await import("./template.js")).templateCommand,
};

/** The commands that these words may call, or show in the help. */
function commandsFor(argv: readonly string[]): string[] {
  const [first = ""] = argv;
  const names = Object.keys(COMMANDS);
  if (argv.length === 1 && first === "--version") return [];
  if (first !== "run" && names.includes(first)) return [first];
  if (argv.some((word) => /^(?:-h|(?:--)?help)(?:=|$)/.test(word))) return names;
  // Flags may come before a command's name. Without one, it is `run`.
  return names.filter((name) => name === "run" || argv.includes(name));
}

const hintFor = (message: string): string =>
  /^Unknown arg.*\b(?:reasoning|chat-template|jinja)/.test(message)
    ? "llama-server's own flags go last, after --"
    : "See conform --help";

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
        : new ConformError(`${message.replaceAll("\0", "")}. ${hintFor(message)}`);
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
    const parser = await buildParser(argv, process.stdout.columns || Infinity, (exitCode) => {
      code = exitCode;
    });
    await parser.parseAsync();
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
