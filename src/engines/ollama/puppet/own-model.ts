// One of the user's own Ollama models, and the format that it writes.

import type { Format } from "../../../formats/format.js";
import type { Registry } from "../../../formats/registry.js";
import { type ModelHeader, readModelHeader } from "../../../templates/model-file.js";
import { formatOfParser } from "../parsers.js";
import type { ModelfileSettings } from "../places/modelfile.js";
import type { ModelSetUp } from "./built-in.js";
import { readStoredModel } from "./stored-model.js";

export interface OwnModel {
  name: string;
  setUp: ModelSetUp;
  /** Its GGUF file. */
  weights?: string;
  contextSize?: number;
  header?: ModelHeader;
  /** Undefined if neither its parser nor a template shows one. */
  format?: Format;
}

export function findOwnModel(name: string, formats: Registry, runningFile?: string): OwnModel {
  const stored = readStoredModel(name, runningFile);
  const { setUp } = stored;
  const byParser = formatOfParser(setUp.parser);
  // A Go template is no Jinja, but it spells the model's calls out as an output would.
  return { ...stored, name, format: formats.recognise({ format: byParser, output: setUp.template }) };
}

/** As a Modelfile on top of it would leave it. A puppet has a context of its own. */
export function withModelfile(model: OwnModel, { num_ctx, ...lines }: ModelfileSettings = {}): OwnModel {
  return { ...model, setUp: { ...model.setUp, ...lines } };
}

/** The header gives the types of the tokens, and the publisher's own template. */
export async function withHeader(model: OwnModel, formats: Registry): Promise<OwnModel> {
  if (model.weights === undefined) return model;
  const header = await readModelHeader(model.weights);
  const chatTemplate = header.template || undefined;
  const format = model.format ?? formats.recognise({ template: chatTemplate });
  return { ...model, header, format, setUp: { ...model.setUp, chatTemplate } };
}
