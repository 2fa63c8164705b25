// Derives a command's flags and help from its table of options.
import type { Argv } from "yargs";
import { checkOptions, toFlag } from "../core/check-options.js";
import type { Checked, Option, OptionTable } from "../core/option-kinds.js";
import type { ExitCode } from "../core/options.js";
import { ConformError } from "../util/errors.js";

export interface Command<Table extends OptionTable = OptionTable> {
  usage: string | string[];
  describe: string;
  options: Table;
  /** A command line, in which `$0` stands for conform, and what it does. */
  examples: [line: string, describe?: string][];
  epilogue?: string;
  /** It answers clients until Ctrl-C. */
  isServer?: boolean;
  run(options: Checked<Table>): Promise<ExitCode>;
}

export const defineCommand = <Table extends OptionTable>(command: Command<Table>): Command => command;

function addOption(parser: Argv, name: string, option: Option): void {
  const { place, heading: group, required: demandOption } = option;
  const shownDefault = option.default === true ? "on" : option.default;
  const describe = option.describe + (shownDefault === undefined ? "" : `. Default: ${shownDefault}`);
  const value = { type: "string", array: option.item !== undefined, describe, demandOption } as const;
  if (place === "positional") parser.positional(name, value);
  else if (place !== undefined) return;
  else if (option.fromWords) parser.option(toFlag(name), { ...value, group, requiresArg: true });
  else parser.option(toFlag(name), { type: "boolean", describe, group });
}

export function describeCommand(parser: Argv, { options, examples, epilogue }: Command): Argv {
  for (const [name, option] of Object.entries(options)) addOption(parser, name, option);
  for (const [line, describe = ""] of examples) parser.example(line, describe);
  return epilogue ? parser.epilogue(epilogue) : parser;
}

/** yargs reads `--redact=yes` as off. */
function refuseValuesOfSwitches(table: OptionTable, argv: readonly string[]): void {
  const own = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  for (const word of own) {
    const [, flag = ""] = /^--([\w-]+)=(?!(?:true|false)$)/.exec(word) ?? [];
    const option = Object.entries(table).find(([name]) => toFlag(name) === toFlag(flag))?.[1];
    if (option && !option.fromWords)
      throw new ConformError(`--${flag} takes no value. --no-${flag} switches it off`);
  }
}

/** yargs drops a lone `-` from a list of paths. No word of a command line can hold a zero byte. */
const LONE_DASH = "\0-";
export const hideLoneDash = (word: string): string => (word === "-" ? LONE_DASH : word);
const restoreLoneDash = (given: unknown): unknown =>
  Array.isArray(given) ? given.map(restoreLoneDash) : given === LONE_DASH ? "-" : given;

/** Turns what yargs has parsed into the options that the library takes. */
export function readOptions(
  table: OptionTable,
  parsed: Record<string, unknown>,
  argv: readonly string[],
): Checked<OptionTable> {
  refuseValuesOfSwitches(table, argv);
  const values = Object.entries(table).map(([name, { place, fromWords }]) => {
    const given = restoreLoneDash(parsed[place === "after-dashes" ? "--" : name]);
    const words = [given].flat();
    const areWords = words.every((word) => typeof word === "string");
    return [name, fromWords && areWords ? fromWords(words) : given];
  });
  return checkOptions(table, Object.fromEntries(values));
}
