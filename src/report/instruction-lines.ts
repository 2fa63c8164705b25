// The instructions of a fix, for the terminal.
import chalk from "chalk";
import type { Fix } from "../core/diagnosis.js";
import type { Instruction } from "../core/instructions.js";
import { printable } from "./terminal-text.js";

const indented = (line: string): string => `  ${line}`;
const commandLine = (command: string): string => indented(chalk.green(printable(command)));

function linesOf({ text, excerpt, commands = [] }: Instruction): string[] {
  const shown = excerpt?.trimEnd().split("\n") ?? [];
  const bar = commands.length > 0 ? chalk.dim("│ ") : "";
  return [
    printable(text),
    ...shown.map((line) => indented(bar + printable(line))),
    ...commands.map(commandLine),
  ];
}

export const instructionLines = (instructions: readonly Instruction[]): string[] =>
  instructions.flatMap(linesOf);

/** How to apply a fix, and to check it afterwards. */
export function howToLines({ command, instructions, check_command }: Fix): string[] {
  const check = check_command ? [{ text: "To check it afterwards:", commands: [check_command] }] : [];
  const applying = instructions ? instructionLines(instructions).map(indented) : [commandLine(command)];
  return [...applying, ...instructionLines(check).map(indented)];
}
