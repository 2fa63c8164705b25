import { MODEL_FILE, puppetModel } from "../../../puppet/model.js";
import type { PuppetPlan } from "../../../puppet/plan.js";
import { Vocabulary } from "../../../puppet/vocabulary.js";
import { digestOf } from "../../../util/digest.js";
import type { JsonObject } from "../../../util/json.js";
import type { ModelSetUp } from "./built-in.js";

export interface ModelFile {
  gguf: Buffer;
  /** By which Ollama knows it. */
  digest: string;
}

export const toModelFile = (gguf: Buffer): ModelFile => ({ gguf, digest: `sha256:${digestOf(gguf)}` });

export interface OllamaModel {
  vocabulary: Vocabulary;
  file: ModelFile;
  /** The request for /api/create, once Ollama has the file. */
  creation: JsonObject;
}

export function buildModel(name: string, plan: PuppetPlan, setUp: ModelSetUp): OllamaModel {
  const { chatTemplate = "", stop, ...modelfile } = setUp;
  const vocabulary = new Vocabulary(plan.vocabulary);
  const file = toModelFile(puppetModel(vocabulary, plan.lag, chatTemplate));
  const parameters = { num_ctx: plan.context, num_thread: 1, num_gpu: 0, top_k: 1, repeat_penalty: 1, stop };
  const files = { [MODEL_FILE]: file.digest };
  const creation = { model: name, files, ...modelfile, parameters, stream: false };
  return { vocabulary, file, creation };
}
