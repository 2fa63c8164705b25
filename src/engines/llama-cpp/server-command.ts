// Parts the command line with which a user starts llama-server.
import { nameOfProgram } from "../../util/processes/local-process.js";

/** `program` is the binary with any wrapper in front. It is empty if the words begin with a flag. */
export function splitCommand(words: readonly string[]): { program: string[]; args: string[] } {
  const firstFlag = words.findIndex((word) => word.startsWith("-"));
  const server =
    firstFlag === 0 ? -1 : words.findIndex((word) => nameOfProgram(word).startsWith("llama-server"));
  const end = server >= 0 ? server + 1 : firstFlag >= 0 ? firstFlag : words.length;
  return { program: words.slice(0, end), args: words.slice(end) };
}
