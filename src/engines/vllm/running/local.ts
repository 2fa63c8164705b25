// How a vLLM on this machine was started.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { trustedFile } from "../../../util/processes/local-process.js";
import type { LocalSupport } from "../../running.js";
import { findServeCommand, vllmFlags } from "../command.js";

/** A hub's id looks like a path too, so a word is one only if the file is there. */
function absoluteIn(folder: string | undefined, word: string): string {
  return folder !== undefined && word !== "" && existsSync(resolve(folder, word))
    ? resolve(folder, word)
    : word;
}

export const localVllm: LocalSupport = {
  isServer(found, port) {
    const named = Number(vllmFlags.value(found.words, "--port"));
    return findServeCommand(found.words) >= 0 && (!named || named === port);
  },

  readKey: ({ isOwn, words, variables }) =>
    isOwn ? (vllmFlags.value(words, "--api-key") ?? variables?.VLLM_API_KEY) : undefined,

  async findCommand({ process: found }) {
    // Another user's script would run with that user's Python and packages.
    if (!found?.isOwn) return undefined;
    const [script = "", serve = "", ...args] = found.words.slice(findServeCommand(found.words));
    const program = trustedFile(absoluteIn(found.folder, script));
    const isPath = (at: number): boolean =>
      at === 0 || /^--(?:model|config|chat.template|.*plugin)$/.test(args[at - 1] ?? "");
    const absolute = args.map((word, at) => (isPath(at) ? absoluteIn(found.folder, word) : word));
    return program === undefined ? undefined : [program, serve, ...absolute];
  },
};
