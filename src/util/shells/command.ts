// A command as data, before it is spelt for a shell.

export const SHELLS = ["posix", "powershell", "cmd"] as const;
export type Shell = (typeof SHELLS)[number];

/** Stands for the user's home folder. */
export const HOME_FOLDER = { home: true } as const;

/** Text, the home folder, or the variable that holds a secret. */
export type Part = string | typeof HOME_FOLDER | { secret: string };

export type Word = string | readonly Part[];

export interface Command<Each = Word> {
  variables?: readonly { name: string; value: Each }[];
  words: readonly Each[];
}

export interface ShellSyntax {
  /** Words that go behind a program's name. */
  writeArguments(words: readonly Part[][]): string;
  /** The line refuses to run until the variables in `secrets` are set. */
  writeCommand(command: Required<Command<Part[]>>, secrets: readonly string[]): string;
  /** Goes between two commands. */
  separator: string;
}

export const isText = (part: Part): part is string => typeof part === "string";

/** A `~` that begins a path leads to the home folder, even inside a value. */
export const withHomeFolder = (text: string): Part[] =>
  text.split(/(?<=^|[\s=])~(?=[\\/])/).flatMap((part, at) => (at === 0 ? [part] : [HOME_FOLDER, part]));

/** Stands for every secret in a command, so that a column keeps its label when a token is renewed. */
export const MASK = "***";
/** The variable or the flag that stands in front of a value. */
const NAME_BEFORE = /([a-z][\w-]*)[= ]["']?$/i;
/** Another name, such as `USER`, may be that of a variable that holds something else. */
const NAMES_A_SECRET = /token|key|password|secret/i;

/** Masked words, with a variable of its own for each secret. It is named as the doctor's commands name it. */
export function withSecretVariables(words: readonly string[]): Part[][] {
  const taken: string[] = [];
  function variableAfter(text: string): Part {
    const name = NAME_BEFORE.exec(text)?.[1] ?? "";
    const stem = NAMES_A_SECRET.test(name) ? name.replaceAll("-", "_").toUpperCase() : "SECRET";
    const secret = taken.includes(stem) ? `${stem}_${taken.length + 1}` : stem;
    taken.push(secret);
    return { secret };
  }
  return words.map((word) => {
    const texts = word.split(MASK);
    return texts.flatMap((text, at) => (at < texts.length - 1 ? [text, variableAfter(text)] : [text]));
  });
}
