// Reads the command line with which a user starts vLLM.
import { nameOfProgram } from "../../util/processes/local-process.js";
import { FlagSyntax } from "../flags.js";

/** Where `vllm serve` begins, whatever wrapper stands in front. -1 for any other command. */
export const findServeCommand = (command: readonly string[]): number =>
  command.findIndex((word, at) => nameOfProgram(word) === "vllm" && command[at + 1] === "serve");

export const vllmFlags = new FlagSyntax();
