import { chalkStderr } from "chalk";
import { printable } from "../report/terminal-text.js";
import { commandWord } from "../util/shells/user-shell.js";

export const REPORT_PAGE = "reports/index.html";

const safeLines = (text: string): string => text.split("\n").map(printable).join("\n  ");

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** It is no result, so it stays out of the standard output. */
export function onProgress(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`${chalkStderr.yellow("warning:")} ${safeLines(message)}\n`);
}

export function complain(message: string): void {
  process.stderr.write(`${chalkStderr.red("conform:")} ${safeLines(message)}\n`);
}

/** A path as one word of a command that the user may paste. */
export function shellWord(word: string): string {
  return printable(commandWord(word));
}
