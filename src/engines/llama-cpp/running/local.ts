// How a llama-server or a llama-swap on this machine was started.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type LocalProcess, programName, trustedProgram } from "../../../util/processes/local-process.js";
import { readTextFile } from "../../../util/text-file.js";
import { FlagSyntax } from "../../flags.js";
import type { LocalSupport } from "../../running.js";
import { findFirstKey, llamaFlags } from "../flags.js";

/** The flags whose value is a file or a folder. */
const PATH_FLAG = /^-(?:md|mm|-model|-model-draft|-mmproj|-lora)$|-(?:file|path|dir|preset)$/;

/** An unpacked release may need it to find its libraries. */
const LIBRARY_VARIABLES = ["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];

const swapFlags = new FlagSyntax({ aliases: { "-config": "--config" } });

const isLlamaServer = (found: LocalProcess): boolean => programName(found).startsWith("llama-server");
const isSwap = (found: LocalProcess): boolean => programName(found).startsWith("llama-swap");

/** The paths in its flags lead to the same files from any folder. */
function listArgs({ words, folder }: LocalProcess): string[] {
  const args = words.slice(1);
  if (folder === undefined || folder === process.cwd()) return args;
  return llamaFlags.list(args).flatMap(({ name, words: [flag = "", ...values] }) => {
    const isPath = PATH_FLAG.test(name) && name !== "--hf-file";
    return [flag, ...values.map((value) => (isPath ? resolve(folder, value) : value))];
  });
}

function listLibraryVariables({ variables = {}, folder = "." }: LocalProcess): string[] {
  return LIBRARY_VARIABLES.flatMap((name) => {
    const folders = variables[name]?.split(":").filter(Boolean) ?? [];
    if (folders.length === 0 || variables[name] === process.env[name]) return [];
    return `${name}=${folders.map((each) => resolve(folder, each)).join(":")}`;
  });
}

export const localLlamaCpp: LocalSupport = {
  isServer(found, port) {
    const named = Number(llamaFlags.value(found.words, "--port"));
    return isSwap(found) || (isLlamaServer(found) && (!named || named === port));
  },

  readKey(found) {
    if (!found.isOwn) return undefined;
    const args = listArgs(found);
    const file = llamaFlags.value(args, "--api-key-file");
    const inFile = file !== undefined && existsSync(file) ? readTextFile(file) : undefined;
    return findFirstKey(llamaFlags.value(args, "--api-key") ?? found.variables?.LLAMA_API_KEY ?? inFile);
  },

  findModelsFile(found) {
    const file = isSwap(found)
      ? (swapFlags.value(found.words, "--config") ?? "config.yaml")
      : (llamaFlags.value(found.words, "--models-preset") ?? found.variables?.LLAMA_ARG_MODELS_PRESET);
    return file && found.folder ? resolve(found.folder, file) : file;
  },

  /** Without the process, its flags are not known, so a program on PATH would prove nothing. */
  async findCommand({ process: found, model }) {
    const program = found && isLlamaServer(found) ? trustedProgram(found) : undefined;
    if (!found || program === undefined) return undefined;
    // Of another user's processes, the system does not tell which one has the port.
    const named = llamaFlags.value(found.words, "--model");
    if (!found.isOwn && named !== undefined && named !== model.modelFile) return undefined;
    const variables = found.isOwn ? listLibraryVariables(found) : [];
    return [...(variables.length > 0 ? ["env", ...variables] : []), program, ...listArgs(found)];
  },
};
