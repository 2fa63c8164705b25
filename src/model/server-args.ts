/** The llama-server flags that affect templates and parsing, and whether each takes a value. */
export const PARSING_FLAGS: ReadonlyMap<string, boolean> = new Map([
  ["--jinja", false],
  ["--no-jinja", false],
  ["--reasoning", true],
  ["--reasoning-format", true],
  ["--reasoning-budget", true],
  ["--reasoning-budget-message", true],
  ["--reasoning-effort", true],
  ["--reasoning-preserve", false],
  ["--no-reasoning-preserve", false],
  ["--chat-template-kwargs", true],
  ["--skip-chat-parsing", false],
  ["--no-skip-chat-parsing", false],
  ["--prefill-assistant", false],
  ["--no-prefill-assistant", false],
  ["--special", false],
]);

const OTHER_NAMES = new Map([
  ["-rea", "--reasoning"],
  ["-sp", "--special"],
  ["-v", "--verbose"],
  ["--log-verbose", "--verbose"],
]);

// llama-server reads `_` in a long flag as `-`.
const canonical = (flag: string): string =>
  OTHER_NAMES.get(flag) ?? (flag.startsWith("--") ? flag.replaceAll("_", "-") : flag);

/** Parts a command line into the parsing flags, with their values, and everything else. */
export function splitServerArgs(args: readonly string[]): { parsing: string[]; other: string[] } {
  const parsing: string[] = [];
  const other: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const flag = canonical(args[index] ?? "");
    const takesValue = PARSING_FLAGS.get(flag);
    const value = args[index + 1];
    if (takesValue === false) parsing.push(flag);
    else if (takesValue && value !== undefined) {
      parsing.push(flag, value);
      index++;
    } else other.push(flag);
  }
  return { parsing, other };
}

/** The value after the last use of a flag, which is the one that llama-server takes. */
export function flagValue(args: readonly string[], flag: string): string | undefined {
  const index = args.map(canonical).lastIndexOf(flag);
  return index < 0 ? undefined : args[index + 1];
}

export const hasFlag = (args: readonly string[], flag: string): boolean => args.map(canonical).includes(flag);

/** Without every use of a flag that takes no value. */
export const withoutSwitch = (args: readonly string[], flag: string): string[] =>
  args.filter((arg) => canonical(arg) !== flag);

/** Without every use of a flag that takes a value. */
export function withoutFlag(args: readonly string[], flag: string): string[] {
  return args.filter((arg, index) => canonical(arg) !== flag && canonical(args[index - 1] ?? "") !== flag);
}
