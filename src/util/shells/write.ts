// Every command that conform prints, or offers for copying, is spelt here. It also runs in the report.
import { cmd } from "./cmd.js";
import { type Command, isText, type Part, type Shell, type ShellSyntax, type Word } from "./command.js";
import { posix } from "./posix.js";
import { powershell } from "./powershell.js";

const SYNTAX: Record<Shell, ShellSyntax> = { posix, powershell, cmd };

const toParts = (word: Word): Part[] => [word].flat().filter((part) => part !== "");

/** The variables that have to be set before it runs. */
export function listSecrets({ variables = [], words }: Command): string[] {
  const parts = [...variables.map(({ value }) => value), ...words].flatMap(toParts);
  return [...new Set(parts.flatMap((part) => (!isText(part) && "secret" in part ? part.secret : [])))];
}

export function writeCommand(shell: Shell, command: Command): string {
  const variables = (command.variables ?? []).map(({ name, value }) => ({ name, value: toParts(value) }));
  return SYNTAX[shell].writeCommand({ variables, words: command.words.map(toParts) }, listSecrets(command));
}

/** For words that the user adds to a command of their own. */
export const writeArguments = (shell: Shell, words: readonly Word[]): string =>
  SYNTAX[shell].writeArguments(words.map(toParts));

export const joinCommands = (shell: Shell, lines: readonly string[]): string =>
  lines.join(SYNTAX[shell].separator);
