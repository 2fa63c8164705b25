// The user's own template, from whichever flag gives it.
import { serverKey } from "../../core/options.js";
import { sortUserFlags } from "../../engines/llama-cpp/puppet/user-flags.js";
import { readTemplateFile } from "../../templates/files.js";
import { type ModelHeader, readModelHeader } from "../../templates/model-file.js";
import { templateFrom } from "../../templates/sources.js";
import { ConformError } from "../../util/errors.js";
import { sortEngineFlags } from "./engine-flags.js";
import type { TargetOptions } from "./options.js";

export interface OwnTemplate {
  text: string;
  /** As the user gave it. */
  source: string;
  model?: ModelHeader;
}

/** The flags after `--` are llama-server's wherever one is a target. To vLLM, `--model` names no GGUF file. */
function findInServerArgs({ llamaServer, serverArgs = [] }: TargetOptions): {
  modelFile?: string;
  templateFile?: string;
} {
  return llamaServer?.length
    ? sortUserFlags(serverArgs)
    : { templateFile: sortEngineFlags(serverArgs).templateFile };
}

export async function loadOwnTemplate(options: TargetOptions): Promise<OwnTemplate | undefined> {
  const { modelFile = options.modelFile, templateFile } = findInServerArgs(options);
  const source = templateFile ?? options.template ?? modelFile;
  if (source === undefined) return undefined;
  const model = modelFile === undefined ? undefined : await readModelHeader(modelFile);
  let text = model?.template;
  if (options.template !== undefined) text = await templateFrom(options.template, serverKey());
  if (templateFile !== undefined) text = readTemplateFile(templateFile);
  if (!text) throw new ConformError(`${source} holds no chat template`);
  return { text, source, model };
}
