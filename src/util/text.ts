export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** A pattern that matches any of the texts, the longest first. */
export function anyOf(texts: readonly string[]): string {
  const longestFirst = texts.toSorted((a, b) => b.length - a.length);
  return longestFirst.map(escapeRegExp).join("|") || "(?!)";
}

/** Cuts text into pieces of `size` characters, never inside a surrogate pair. */
export function splitIntoChunks(text: string, size: number): string[] {
  return text.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
}

/** The words of a command that is run without a shell. Quotes keep spaces together, and nothing is expanded. */
export function wordsOfCommand(command: string): string[] {
  const words = command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** One word of a POSIX shell's command line. */
export const shellQuoted = (word: string): string =>
  /^[\w./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/**
 * The letters and digits of a text, with its escapes undone. A template may quote, escape, trim and
 * re-space what it prints, and the result stays the same.
 */
export function alphanumeric(text: string): string {
  return text
    .replace(/\\+(?:u(\p{AHex}{4})|[bfnrt])?/gu, (_, hex) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : "",
    )
    .replace(/[^\p{L}\p{N}]+/gu, "")
    .toUpperCase();
}
