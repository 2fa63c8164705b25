// The user's own template, from whichever flag gives it.

import { serverKey } from "../../core/options.js";
import { readTemplateFile } from "../../templates/files.js";
import { type ModelHeader, readModelHeader } from "../../templates/model-file.js";
import { templateFrom } from "../../templates/sources.js";
import { ConformError } from "../../util/errors.js";
import type { TargetOptions } from "./options.js";
import { readSetUp } from "./set-up.js";

export interface OwnTemplate {
  text: string;
  /** As the user gave it. */
  source: string;
  model?: ModelHeader;
}

export async function loadOwnTemplate(options: TargetOptions): Promise<OwnTemplate | undefined> {
  const { modelFile, modelFolder, templateFile, templateSource: source } = readSetUp(options);
  if (source === undefined) return undefined;
  const model = modelFile === undefined ? undefined : await readModelHeader(modelFile);
  let text = model?.template;
  const named = options.template ?? modelFolder;
  if (named !== undefined) text = await templateFrom(named, serverKey());
  if (templateFile !== undefined) text = readTemplateFile(templateFile);
  if (!text) throw new ConformError(`${source} holds no chat template`);
  return { text, source, model };
}
