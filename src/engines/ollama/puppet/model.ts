import { puppetModel } from "../../../puppet/model.js";
import type { PuppetPlan } from "../../../puppet/plan.js";
import { Vocabulary } from "../../../puppet/vocabulary.js";
import { digestOf } from "../../../util/digest.js";
import type { JsonObject } from "../../../util/json.js";
import type { ModelSetUp } from "./built-in.js";

export const MODEL_FILE = "puppet.gguf";

export interface OllamaModel {
  vocabulary: Vocabulary;
  gguf: Buffer;
  digest: string;
  /** The request for /api/create, once Ollama has the file. */
  creation: JsonObject;
}

export function buildModel(name: string, plan: PuppetPlan, setUp: ModelSetUp): OllamaModel {
  const { chatTemplate = "", stop, ...modelfile } = setUp;
  const vocabulary = new Vocabulary(plan.vocabulary);
  const gguf = puppetModel(vocabulary, plan.lag, chatTemplate);
  const digest = `sha256:${digestOf(gguf)}`;
  const parameters = { num_ctx: plan.context, num_thread: 1, num_gpu: 0, top_k: 1, repeat_penalty: 1, stop };
  const creation = { model: name, files: { [MODEL_FILE]: digest }, ...modelfile, parameters, stream: false };
  return { vocabulary, gguf, digest, creation };
}
