import { availableParallelism } from "node:os";
import { ignore } from "../../core/options.js";
import { Pool } from "../../engines/llama-cpp/puppet/pool.js";
import { sortUserFlags } from "../../engines/llama-cpp/puppet/user-flags.js";
import type { Registry } from "../../formats/registry.js";
import { TemplateLibrary } from "../../templates/library.js";
import { ConformError } from "../../util/errors.js";
import type { CreateEngineTarget } from "./engine-target.js";
import { type TargetOptions, templatesFolder } from "./options.js";
import type { OwnTemplate } from "./own-template.js";
import { type PuppetOptions, PuppetTarget } from "./puppet.js";

/** What all puppets of a run share. */
export function puppetSetUp(
  options: TargetOptions,
  formats: Registry,
  own?: OwnTemplate,
): Omit<PuppetOptions, "binary"> {
  const { warn = ignore } = options;
  const { passed, leftOut } = sortUserFlags(options.serverArgs ?? []);
  if (leftOut.length > 0) warn(`left out, since they do not apply to a puppet: ${leftOut.join(" ")}`);
  if (passed.includes("--chat-template"))
    throw new ConformError("--chat-template cannot be checked. Save it, and give --chat-template-file");
  return {
    templates: new TemplateLibrary(formats, { folder: templatesFolder(options), own: own?.text }),
    pool: new Pool(options.jobs ?? availableParallelism()),
    model: own?.model,
    serverArgs: passed,
    cuts: options.cuts,
    seed: options.seed,
  };
}

export function shareServers(jobs = availableParallelism()): CreateEngineTarget {
  const pool = new Pool(jobs);
  return ({ location: binary, label, options, formats, own }) => {
    const { timeout, stream } = options;
    const setUp = { ...puppetSetUp(options, formats, own), stream, timeoutMs: timeout && timeout * 1000 };
    return { target: new PuppetTarget({ ...setUp, pool, binary, label }), args: [] };
  };
}
