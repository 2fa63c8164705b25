import { quote, split } from "shlex";

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** One UTF-16 unit, as JSON and regular expressions spell it out. */
export const unicodeEscape = (unit: string): string =>
  `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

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

/** The words of a line as a POSIX shell reads them. Nothing is expanded. */
export function wordsOfShellLine(line: string): string[] {
  try {
    return split(line);
  } catch {
    // A lone quote is part of a name, as in /home/o'brien.
    return line.match(/\S+/g) ?? [];
  }
}

/** The same for a command in an option. Its backslashes stay, for Windows paths. */
export const wordsOfCommand = (command: string): string[] =>
  wordsOfShellLine(command.replaceAll("\\", "\0")).map((word) => word.replaceAll("\0", "\\"));

/** One word of a POSIX shell's command line. */
export const shellQuoted = (word: string): string => quote(word);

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
