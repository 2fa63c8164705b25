import { createRequire } from "node:module";
import type Yargs from "yargs";
import { EXIT, type ExitCode } from "../core/options.js";
import { ConformError, errorCode } from "../util/errors.js";
import { type Command, describeCommand, readOptions } from "./command.js";

const require = createRequire(import.meta.url);
// Its ES module wraps the help in the middle of words.
const yargs: typeof Yargs = require("yargs/yargs");
const { version } = require("../../package.json") as { version: string };

/** In the order of the help. Loading them all would take most of a short command's time. */
const COMMANDS: Record<string, () => Promise<Command>> = {
  doctor: async () => (await import("./doctor.js")).doctorCommand,
  run: async () => (await import("./run.js")).runCommand,
  record: async () => (await import("./record.js")).recordCommand,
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

export async function main(argv: string[]): Promise<ExitCode> {
  // A reader that has seen enough, such as `head`, must not end a run or a recording.
  for (const stream of [process.stdout, process.stderr])
    stream.on("error", (error) => {
      if (errorCode(error) !== "EPIPE" && errorCode(error) !== "EIO") throw error;
    });

  let code: ExitCode = EXIT.conforms;
  const parser = yargs(argv)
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
    .wrap(Math.min(120, process.stdout.columns || 120))
    .exitProcess(false)
    .fail((message, error) => {
      throw error && error.name !== "YError" ? error : new ConformError(`${message}. ${hintFor(message)}`);
    });
  const commands = await Promise.all(commandsFor(argv).flatMap((name) => COMMANDS[name]?.() ?? []));
  for (const command of commands)
    parser.command(
      command.usage,
      command.describe,
      (own) => describeCommand(own, command),
      async (parsed) => {
        code = await command.run(readOptions(command.options, parsed, argv));
      },
    );

  try {
    await parser.parseAsync();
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
