// An option is declared once, with these. Its flag, its help, its type and its check all follow from that.
import { eitherOf } from "../util/lists.js";

export interface Option<Value = unknown> {
  describe: string;
  /** What a value must be, in the words of an error. */
  takes: string;
  fits(value: unknown): value is Value;
  /** The value that the words of a command line stand for. A switch takes no words. */
  fromWords?(words: string[]): unknown;
  /** An unset shell variable leaves a flag without its path or command. */
  isEmpty?(word: string): boolean;
  /** Where the option takes a list, what each item is. */
  item?: Option;
  /** Where the command line gives it, if not as a flag. */
  place?: "positional" | "after-dashes" | "library-only";
  /** The heading under which the help lists it. */
  heading?: string;
  default?: unknown;
  required?: boolean;
}

/** Options by their names in the library. A flag is the same name with hyphens. */
export type OptionTable = Record<string, Option>;

type ValueOf<Declared> = Declared extends Option<infer Value> ? Value : never;
type Those<Table, Trait> = {
  -readonly [Name in keyof Table as Table[Name] extends Trait ? Name : never]: ValueOf<Table[Name]>;
};

/** The options as a caller gives them. */
export type Given<Table> = Partial<Those<Table, Option>> & Those<Table, { required: boolean }>;

/** The options once they are checked and have their defaults. */
export type Checked<Table> = Given<Table> & Those<Table, { default: unknown }>;

export const toggle = (describe: string): Option<boolean> => ({
  describe,
  takes: "true or false",
  fits: (value) => typeof value === "boolean",
});

/** When a flag with one value is given twice, the last counts. */
export const text = (describe: string): Option<string> => ({
  describe,
  takes: "a text",
  fits: (value) => typeof value === "string",
  fromWords: (words) => words.at(-1),
});

/** A text that names something, such as "a folder", and so cannot be blank. */
export const named = (takes: string, describe: string): Option<string> => ({
  ...text(describe),
  takes,
  isEmpty: (word) => word.trim() === "",
});

export const file = (describe: string): Option<string> => named("a file", describe);

export const choice = <const Word extends string>(
  words: readonly Word[],
  describe: string,
): Option<Word> => ({
  ...text(describe),
  takes: eitherOf(words),
  fits: (value): value is Word => words.some((word) => word === value),
});

/** Any other word stays as it is, for the check to refuse. */
export const numberIn = (word = ""): number | string => (/^\d+$/.test(word) ? Number(word) : word);

export const wholeNumber = (least: number, most: number, describe: string): Option<number> => ({
  describe,
  takes: `a whole number from ${least} ${most === Infinity ? "up" : `to ${most}`}`,
  fits: (value): value is number =>
    Number.isSafeInteger(value) && Number(value) >= least && Number(value) <= most,
  fromWords: (words) => numberIn(words.at(-1)),
});

/** Its flag can be repeated. */
export const list = <Item>(item: Option<Item>): Option<readonly Item[]> => ({
  describe: item.describe,
  takes: "a list",
  item,
  fits: (value): value is Item[] => Array.isArray(value),
  fromWords: (words) => words.map((word) => item.fromWords?.([word])),
});

export const callback = <Parameters extends unknown[] = []>(
  describe: string,
): Option<(...values: Parameters) => void> =>
  libraryOnly({
    describe,
    takes: "a function",
    fits: (value): value is () => void => typeof value === "function",
  });

export const positional = <Value>(option: Option<Value>): Option<Value> => ({
  ...option,
  place: "positional",
});

export const libraryOnly = <Value>(option: Option<Value>): Option<Value> => ({
  ...option,
  place: "library-only",
});

export const afterDashes = (describe: string): Option<readonly string[]> => ({
  ...list(text(describe)),
  place: "after-dashes",
});

export const required = <Value>(option: Option<Value>): Option<Value> & { required: true } => ({
  ...option,
  required: true,
});

export const withDefault = <Value>(
  value: NoInfer<Value>,
  option: Option<Value>,
): Option<Value> & { default: Value } => ({ ...option, default: value });

/** The same option, in the words of one command. */
export const reworded = <Declared extends Option>(option: Declared, describe: string): Declared => ({
  ...option,
  describe,
});

export function underHeading<Table extends OptionTable>(heading: string, table: Table): Table {
  const entries = Object.entries(table).map(([name, option]) => [name, { ...option, heading }]);
  return Object.fromEntries(entries);
}
