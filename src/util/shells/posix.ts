import { shellQuoted } from "../text.js";
import { isText, type Part, type ShellSyntax } from "./command.js";

function writePart(part: Part): string {
  if (isText(part)) return shellQuoted(part);
  return "secret" in part ? `"\${${part.secret}:?}"` : '"$HOME"';
}

const writeWord = (parts: readonly Part[]): string => parts.map(writePart).join("") || shellQuoted("");

const writeArguments = (words: readonly Part[][]): string => words.map(writeWord).join(" ");

export const posix: ShellSyntax = {
  writeArguments,
  writeCommand: ({ variables, words }) =>
    [...variables.map(({ name, value }) => `${name}=${writeWord(value)}`), writeArguments(words)].join(" "),
  separator: " && ",
};
