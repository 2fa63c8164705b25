import { createRequire } from "node:module";
import type Yargs from "yargs";
import { ConformError, errorCode } from "../model/errors.js";
import { refuseEmptyFlags } from "../model/options.js";
import { EXIT, type ExitCode } from "./exit.js";
import { inspectingCommands } from "./inspecting.js";
import { mergeCommand } from "./merge.js";
import { complain } from "./output.js";
import { parseCommand } from "./parse.js";
import { promoteCommand } from "./promote.js";
import { recordingCommands } from "./recording.js";
import { reducingCommands } from "./reducing.js";
import { runCommand } from "./run.js";
import { templateCommand } from "./template.js";

const require = createRequire(import.meta.url);
// Its ES module wraps the help in the middle of words.
const yargs: typeof Yargs = require("yargs/yargs");
const { version } = require("../../package.json") as { version: string };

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
    .middleware(refuseEmptyFlags)
    .wrap(Math.min(120, process.stdout.columns || 120))
    .exitProcess(false)
    .fail((message, error) => {
      throw error && error.name !== "YError" ? error : new ConformError(`${message}. ${hintFor(message)}`);
    });
  for (const command of [
    runCommand,
    ...recordingCommands,
    promoteCommand,
    mergeCommand,
    ...inspectingCommands,
    ...reducingCommands,
    parseCommand,
    templateCommand,
  ])
    command(parser, (exitCode) => {
      code = exitCode;
    });

  try {
    await parser.parseAsync();
    return code;
  } catch (error) {
    complain(
      error instanceof ConformError
        ? error.message
        : `this is a fault in conform itself:\n${error instanceof Error ? error.stack : error}`,
    );
    return EXIT.couldNotRun;
  }
}
