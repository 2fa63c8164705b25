// All that it takes to run one attempt without conform.
import { withStream } from "../../../apis/chat/request.js";
import { DIALECTS } from "../../../apis/dialects.js";
import { attemptName } from "../../../core/observation.js";
import { puppetModel } from "../../../puppet/model.js";
import { answeringPlainly, isRequestOnly, type ScriptedCase } from "../../../puppet/scripted-case.js";
import { CUE_RANGE } from "../../../puppet/vocabulary.js";
import { ConformError } from "../../../util/errors.js";
import type { JsonObject } from "../../../util/json.js";
import { buildCuedRequests } from "./cued-requests.js";
import { place } from "./placement.js";
import type { ServerSlot } from "./pool.js";
import { puppetArgs } from "./puppet-server.js";

export interface StandaloneRepro {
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
export async function buildStandaloneRepro(
  slot: ServerSlot,
  scripted: ScriptedCase,
  mode: string,
): Promise<StandaloneRepro> {
  const placement = await place((await slot.server()).client, scripted);
  if ("skipped" in placement)
    throw new ConformError(`${scripted.subject.id} cannot run: ${placement.skipped}`);
  const rendered = "prompt" in placement ? placement : undefined;
  const answered = isRequestOnly(scripted) ? answeringPlainly(scripted, rendered?.prompt) : scripted;
  const cuedRequests = rendered ? await buildCuedRequests(slot, answered, rendered) : [];
  const cued =
    cuedRequests.find(({ name }) => attemptName({ mode: "streamed", variant: name }) === mode) ??
    cuedRequests[0];
  const { plan, vocabulary } = await slot.server();
  return {
    model: puppetModel(vocabulary, plan.lag, plan.template),
    args: puppetArgs(slot.binary, plan),
    path: DIALECTS[scripted.subject.api].path,
    request: withStream((cued ?? placement).request, mode !== "whole"),
    prompt: rendered?.prompt.replace(CUE_RANGE, ""),
  };
}
