import type { ArgumentsCamelCase, Argv } from "yargs";
import type { ExitCode } from "../core/options.js";

/** Adds a command to the parser. `done` gets its exit code. */
export type Command = (parser: Argv, done: (code: ExitCode) => void) => void;

export function defineCommand<Options>(
  usage: string | string[],
  describe: string,
  options: (parser: Argv) => Argv<Options>,
  run: (args: ArgumentsCamelCase<Options>) => Promise<ExitCode>,
): Command {
  return (parser, done) => parser.command(usage, describe, options, async (args) => done(await run(args)));
}
