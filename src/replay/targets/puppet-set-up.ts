import { availableParallelism } from "node:os";
import { ignore, serverKey } from "../../core/options.js";
import { Pool } from "../../engines/llama-cpp/puppet/pool.js";
import { sortUserFlags } from "../../engines/llama-cpp/puppet/user-flags.js";
import type { Registry } from "../../formats/registry.js";
import { readTemplateFile } from "../../templates/files.js";
import { TemplateLibrary } from "../../templates/library.js";
import { readModelHeader } from "../../templates/model-file.js";
import { templateFrom } from "../../templates/sources.js";
import { ConformError } from "../../util/errors.js";
import { type TargetOptions, templatesFolder } from "./options.js";
import type { PuppetOptions } from "./puppet.js";

/** What all puppets of a run share. */
export async function puppetSetUp(
  options: TargetOptions,
  formats: Registry,
): Promise<Omit<PuppetOptions, "binary">> {
  const { warn = ignore } = options;
  const {
    modelFile = options.modelFile,
    templateFile,
    passed,
    leftOut,
  } = sortUserFlags(options.serverArgs ?? []);
  if (leftOut.length > 0) warn(`left out, since they do not apply to a puppet: ${leftOut.join(" ")}`);
  if (passed.includes("--chat-template"))
    throw new ConformError("--chat-template cannot be checked. Save it, and give --chat-template-file");
  const model = modelFile === undefined ? undefined : await readModelHeader(modelFile);
  let own = model?.template;
  if (options.template !== undefined) own = await templateFrom(options.template, serverKey());
  if (templateFile !== undefined) own = readTemplateFile(templateFile);
  const source = templateFile ?? options.template ?? modelFile;
  if (own === "") throw new ConformError(`${source} holds no chat template`);
  if (own !== undefined && !formats.recognise({ template: own }))
    throw new ConformError(
      `the template of ${source} writes calls in no known format, or has no tools at all`,
    );
  return {
    templates: new TemplateLibrary(formats, { folder: templatesFolder(options), own }),
    pool: new Pool(options.jobs ?? availableParallelism()),
    model,
    serverArgs: passed,
    cuts: options.cuts,
    seed: options.seed,
  };
}
