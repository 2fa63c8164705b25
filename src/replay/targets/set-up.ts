// The user's set-up as a replay sees it: conform's own options, and the engine's flags after `--`.
import { flags } from "../../core/options.js";
import type { Replay, UserFlags } from "../../engines/replay.js";
import { namedEngines } from "./named.js";
import type { TargetOptions } from "./options.js";

export interface ReplaySetUp extends UserFlags {
  /** Where the user's template comes from: a file, a model, a recording or an address. */
  templateSource?: string;
  /** The flags of `run` that give this set-up again, without any that may hold a key. */
  args: string[];
}

/** Where several engines are named, the first that takes flags says which files they name. */
export function readSetUp(
  options: TargetOptions,
  replay: Replay | undefined = namedEngines(options).find((engine) => engine.replay.sortFlags)?.replay,
): ReplaySetUp {
  const { templates, cuts, seed, serverArgs = [] } = options;
  const sorted = replay?.sortFlags?.(serverArgs) ?? { passed: [], leftOut: [] };
  const { modelFile = options.modelFile, templateFile: template = options.template, passed } = sorted;
  const own = flags({ templates, template, "model-file": modelFile, cuts, seed });
  return {
    ...sorted,
    modelFile,
    templateSource: template ?? modelFile ?? sorted.modelFolder,
    args: passed.length > 0 ? [...own, "--", ...passed] : own,
  };
}
