// All that it takes to run one attempt without conform.
import { withStream } from "../../apis/chat/request.js";
import { DIALECTS } from "../../apis/dialects.js";
import { ConformError } from "../../model/errors.js";
import type { JsonObject } from "../../model/json.js";
import { modeOf } from "../../model/observation.js";
import { puppetModel } from "./model.js";
import { answeringPlainly, isRequestOnly, type Part } from "./part.js";
import { place } from "./placement.js";
import type { Lane } from "./pool.js";
import { puppetArgs } from "./stage.js";
import { takesOf } from "./takes.js";
import { CUE_RANGE } from "./vocabulary.js";

export interface Exhibit {
  /** The puppet's GGUF file. */
  model: Buffer;
  /** For llama-server, besides the model, host and port. */
  args: string[];
  path: string;
  /** With its cues. */
  request: JsonObject;
  /** Without its cues. Undefined if the server would not render the request. */
  prompt?: string;
}

/** `mode` is that of an attempt in the case's result. */
export async function exhibit(lane: Lane, part: Part, mode: string): Promise<Exhibit> {
  const placement = await place((await lane.stage()).client, part);
  if ("skipped" in placement) throw new ConformError(`${part.subject.id} cannot run: ${placement.skipped}`);
  const rendered = "prompt" in placement ? placement : undefined;
  const spoken = isRequestOnly(part) ? answeringPlainly(part, rendered?.prompt) : part;
  const takes = rendered ? await takesOf(lane, spoken, rendered) : [];
  const take = takes.find(({ name }) => modeOf({ mode: "streamed", variant: name }) === mode) ?? takes[0];
  const { plan, vocabulary } = await lane.stage();
  return {
    model: puppetModel(vocabulary, plan.lag, plan.template),
    args: puppetArgs(lane.binary, plan),
    path: DIALECTS[part.subject.api].path,
    request: withStream((take ?? placement).request, mode !== "whole"),
    prompt: rendered?.prompt.replace(CUE_RANGE, ""),
  };
}
