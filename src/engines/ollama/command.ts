// Reads the command line with which a user starts Ollama.
import { nameOfProgram } from "../../util/processes/local-process.js";

/** The last word is Ollama's own, whatever wrapper stands in front. */
export const isServeCommand = (command: readonly string[]): boolean =>
  /^(?:serve|start)$/.test(command.at(-1) ?? "") && nameOfProgram(command.at(-2) ?? "").startsWith("ollama");
