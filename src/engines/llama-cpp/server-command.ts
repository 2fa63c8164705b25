// Reads and edits the command line with which a user starts llama-server.
import { basename } from "node:path";
import { isParsingFlag, llamaFlags } from "./flags.js";

/** Besides the parsing flags, these are taken into account. Any other flag needs the real model. */
const UNDERSTOOD = [
  ...["--model", "--hf-repo", "--hf-file", "--hf-token", "--chat-template", "--chat-template-file"],
  ...["--ctx-size", "--parallel", "--kv-unified", "--host", "--port", "--api-key", "--alias"],
];

export const DEFAULT_PORT = "8080";

export const usesFlag = llamaFlags.has.bind(llamaFlags);
export const readFlag = llamaFlags.value.bind(llamaFlags);
export const editFlags = llamaFlags.edit.bind(llamaFlags);
export const listFlags = llamaFlags.list.bind(llamaFlags);

export const listUncheckedFlags = (args: readonly string[]): string[] =>
  llamaFlags
    .list(args)
    .filter(({ name }) => !UNDERSTOOD.includes(name) && !isParsingFlag(name))
    .flatMap(({ words }) => words.slice(0, 1));

/** `program` is the binary with any wrapper in front. It is empty if the words begin with a flag. */
export function splitCommand(words: readonly string[]): { program: string[]; args: string[] } {
  const firstFlag = words.findIndex((word) => word.startsWith("-"));
  const server = firstFlag === 0 ? -1 : words.findIndex((word) => basename(word).startsWith("llama-server"));
  const end = server >= 0 ? server + 1 : firstFlag >= 0 ? firstFlag : words.length;
  return { program: words.slice(0, end), args: words.slice(end) };
}

/** How many slots divide the context among themselves. */
export function countContextShares(args: readonly string[]): number {
  const slots = Number(llamaFlags.value(args, "--parallel"));
  return slots > 1 && !llamaFlags.has(args, "--kv-unified") ? slots : 1;
}
