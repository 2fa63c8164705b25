import { trustedFile } from "../../../util/processes/local-process.js";
import { absoluteIn } from "../../python-server.js";
import type { LocalSupport } from "../../running.js";
import { findServeCommand, vllmFlags } from "../command.js";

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
