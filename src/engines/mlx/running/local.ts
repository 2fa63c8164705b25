import { delimiter, resolve } from "node:path";
import { type LocalProcess, trustedFile } from "../../../util/processes/local-process.js";
import { absoluteIn } from "../../python-server.js";
import type { LocalSupport } from "../../running.js";
import { DEFAULT_MODEL, DEFAULT_PORT, findServerWords, mlxFlags } from "../command.js";

/** Not the file that the process runs: a Python finds its environment by the link through which it was started. */
function findProgram(word: string, { folder = "", variables }: LocalProcess): string | undefined {
  const folders = word.includes("/") ? [""] : (variables?.PATH?.split(delimiter) ?? []);
  return folders.map((each) => resolve(folder, each, word)).find(trustedFile);
}

export const localMlx: LocalSupport = {
  isServer: ({ words }, port) =>
    findServerWords(words) !== undefined && Number(mlxFlags.value(words, "--port") ?? DEFAULT_PORT) === port,

  async findCommand({ process: found, model }) {
    // Another user's script would run with that user's Python and packages.
    const at = found?.isOwn ? findServerWords(found.words) : undefined;
    const program = found && at && findProgram(found.words[at.programAt] ?? "", found);
    if (!found || !at || !program) return undefined;
    const isPath = (index: number) =>
      /^--(?:model|adapter-path|draft-model)$/.test(found.words[index - 1] ?? "");
    const words = found.words.map((word, index) => (isPath(index) ? absoluteIn(found.folder, word) : word));
    const args = words.slice(at.flagsAt);
    const named = model.id === DEFAULT_MODEL ? mlxFlags.value(args, "--model") : model.id;
    const chosen = named === undefined ? [] : ["--model", absoluteIn(found.folder, named)];
    return [
      program,
      ...words.slice(at.programAt + 1, at.flagsAt),
      ...chosen,
      ...mlxFlags.edit(args, ["--model"]),
    ];
  },
};
