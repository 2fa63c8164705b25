// The options that a build has, under each of their names. Its own help lists them.

export interface Option {
  /** Its first long name. */
  flag: string;
  /** Those of its flags, without their dashes. */
  names: string[];
  variable?: string;
  takesValue: boolean;
  /** For a switch, the flag that says the contrary. */
  opposite?: string;
}

export const TRUE_VALUES = ["1", "on", "true", "enabled"];
/** An entry begins with its flags, and then shows the value that they take. */
const ENTRY_START = /^((?:-[\w-]+, +)*-[\w-]+)( [^\s])?/;

const withoutDashes = (flag: string): string => flag.replace(/^-+/, "");

function toOptions(entry: string): Option[] {
  const [, listed = "", value] = ENTRY_START.exec(entry) ?? [];
  const flags = listed.split(/, +/);
  const variable = /\(env: (\w+)\)/.exec(entry)?.[1];
  const firstNegated = flags.findIndex((flag, at) => at > 0 && /^--?no-/.test(flag));
  const isPair = firstNegated > 0 && flags.slice(0, firstNegated).some((flag) => flag.startsWith("--"));
  const sides = isPair ? [flags.slice(0, firstNegated), flags.slice(firstNegated)] : [flags];
  const longNames = sides.map((side) => side.find((flag) => flag.startsWith("--")));
  return sides.flatMap((side, at) => {
    const flag = longNames[at];
    if (!flag) return [];
    const option = { flag, names: side.map(withoutDashes), takesValue: value !== undefined };
    return { ...option, variable: at === 0 ? variable : undefined, opposite: longNames[1 - at] };
  });
}

export const readOptions = (help: string): Option[] => help.split(/^(?=-)/m).flatMap(toOptions);

/** `name` is a flag, with or without its dashes, or a variable. */
export const findOption = (options: readonly Option[], name: string): Option | undefined =>
  options.find(({ names, variable }) => variable === name || names.includes(withoutDashes(name)));

/** A variable or a line of a configuration file, as a command line would have it. */
export function spellSetting(options: readonly Option[], name: string, value: string): string[] {
  const option = findOption(options, name);
  if (!option) return [];
  if (option.takesValue) return [option.flag, value];
  const flag = TRUE_VALUES.includes(value) ? option.flag : option.opposite;
  return flag ? [flag] : [];
}
