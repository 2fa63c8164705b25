// Reads and writes the command line that starts mlx_lm.server.
import { basename } from "node:path";
import { FlagSyntax } from "../flags.js";
import type { UserFlags } from "../replay.js";
import { findModelFolder } from "./set-up/model-files.js";

const MODULE = "mlx_lm.server";
const PACKAGE = "mlx_lm";

export const DEFAULT_PORT = 8080;

/** By this name, a request asks for the model of `--model`. */
export const DEFAULT_MODEL = "default_model";

/** A template may begin with a dash. */
export const mlxFlags = new FlagSyntax({ valueCounts: { "--chat-template": 1 } });

export interface ServerWords {
  /** Where its script stands, or the Python that runs it as a module. */
  programAt: number;
  flagsAt: number;
}

/** It is `mlx_lm.server` or `mlx_lm server`, as a script or after `python -m`, whatever stands in front. */
export function findServerWords(words: readonly string[]): ServerWords | undefined {
  const at = words.findIndex(
    (word, index) =>
      basename(word) === MODULE || (basename(word) === PACKAGE && words[index + 1] === "server"),
  );
  if (at < 0) return undefined;
  const isModule = words[at - 1] === "-m";
  const pythonAt = words.findLastIndex((word, index) => index < at && !word.startsWith("-"));
  return {
    programAt: isModule ? pythonAt : at,
    flagsAt: at + (basename(words[at] ?? "") === PACKAGE ? 2 : 1),
  };
}

/** `location` is a Python, or one of mlx-lm's scripts. */
export function startWords(location: string): string[] {
  if (basename(location) === MODULE) return [location];
  return basename(location) === PACKAGE ? [location, "server"] : [location, "-m", MODULE];
}

/** Of its flags, only this one changes how a request is rendered or a reply is parsed. */
const TEMPLATE_ARGS = "--chat-template-args";

export function sortFlags(args: readonly string[]): UserFlags {
  const model = mlxFlags.value(args, "--model");
  const folder = model === undefined ? undefined : findModelFolder(model);
  const templateArgs = mlxFlags.value(args, TEMPLATE_ARGS);
  const names = mlxFlags.list(args).map(({ name }) => name);
  return {
    modelFolder: folder ?? model,
    passed: [
      ...(folder === undefined ? [] : ["--model", folder]),
      ...(templateArgs === undefined ? [] : [TEMPLATE_ARGS, templateArgs]),
    ],
    leftOut: names.filter((name) => !["", "--model", TEMPLATE_ARGS].includes(name)),
    refusal: names.includes("--chat-template")
      ? "mlx_lm.server's --chat-template takes a template's text. Save that in a file, and give it to conform as --template FILE"
      : undefined,
  };
}
