// Reads the command line with which a user starts Ollama.
import { basename } from "node:path";

/** The last word is Ollama's own, whatever wrapper stands in front. */
export const isServeCommand = (command: readonly string[]): boolean =>
  /^(?:serve|start)$/.test(command.at(-1) ?? "") && /^ollama/i.test(basename(command.at(-2) ?? ""));
