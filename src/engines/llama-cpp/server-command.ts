// Reads and edits the command line with which a user starts llama-server.
import { basename } from "node:path";
import { splitServerArgs } from "./server-args.js";

const LONG_NAMES = new Map([
  ["-m", "--model"],
  ["-mu", "--model-url"],
  ["-dr", "--docker-repo"],
  ["-hf", "--hf-repo"],
  ["-hfr", "--hf-repo"],
  ["-hff", "--hf-file"],
  ["-hft", "--hf-token"],
  ["-c", "--ctx-size"],
  ["-np", "--parallel"],
  ["-kvu", "--kv-unified"],
  ["-sp", "--special"],
  ["-rea", "--reasoning"],
]);

/** Besides the parsing flags, these are taken into account. Any other flag needs the real model. */
const UNDERSTOOD = [
  ...["--model", "--hf-repo", "--hf-file", "--hf-token", "--chat-template", "--chat-template-file"],
  ...["--ctx-size", "--parallel", "--kv-unified", "--host", "--port", "--api-key", "--alias"],
];

export const DEFAULT_PORT = "8080";

export interface Flag {
  /** Its long name. */
  name: string;
  /** As it was typed, with its values. */
  words: string[];
}

export function listFlags(args: readonly string[]): Flag[] {
  const flags: Flag[] = [];
  for (const word of args) {
    const last = flags.at(-1);
    if (last && !/^--?[a-z]/i.test(word)) last.words.push(word);
    else flags.push({ name: LONG_NAMES.get(word) ?? word.replaceAll("_", "-"), words: [word] });
  }
  return flags;
}

export const usesFlag = (args: readonly string[], name: string): boolean =>
  listFlags(args).some((flag) => flag.name === name);

/** The value after the last use of the flag, under any of its names. */
export const readFlag = (args: readonly string[], name: string): string | undefined =>
  listFlags(args).findLast((flag) => flag.name === name)?.words[1];

/** A flag that is added takes the place of its earlier uses. */
export function editFlags(
  args: readonly string[],
  drop: readonly string[],
  add: readonly string[],
): string[] {
  const gone = [...drop, ...listFlags(add).map(({ name }) => name)];
  return [...listFlags(args).flatMap(({ name, words }) => (gone.includes(name) ? [] : words)), ...add];
}

export const listUncheckedFlags = (args: readonly string[]): string[] =>
  listFlags(args)
    .filter(({ name, words }) => !UNDERSTOOD.includes(name) && splitServerArgs(words).parsing.length === 0)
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
  const slots = Number(readFlag(args, "--parallel"));
  return slots > 1 && !usesFlag(args, "--kv-unified") ? slots : 1;
}
