import { chalkStderr } from "chalk";
import { printable } from "../report/terminal-text.js";
import { shellQuoted } from "../util/text.js";

const safeLines = (text: string): string => text.split("\n").map(printable).join("\n  ");

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`${chalkStderr.yellow("warning:")} ${safeLines(message)}\n`);
}

export function complain(message: string): void {
  process.stderr.write(`${chalkStderr.red("conform:")} ${safeLines(message)}\n`);
}

/** A path as one word of a command that the user may paste. */
export function shellWord(word: string): string {
  return printable(shellQuoted(word));
}
