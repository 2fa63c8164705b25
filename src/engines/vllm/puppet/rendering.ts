// Has vLLM render a case's request, in a form that the case's output can follow.
import { DIALECTS } from "../../../apis/dialects.js";
import type { Attempt, Skipped } from "../../../core/observation.js";
import { readToolChoice } from "../../../core/request.js";
import { forPuppet, withThinking } from "../../../puppet/cue.js";
import { opensThinkingAsScripted } from "../../../puppet/placement.js";
import { isRequestOnly, type ScriptedCase, usesThinking } from "../../../puppet/scripted-case.js";
import { jsonBody } from "../../../util/http.js";
import { asObject, type JsonObject } from "../../../util/json.js";
import { asIds, RENDER_PATH, type VllmClient } from "../client.js";

export interface Rendered {
  request: JsonObject;
  promptIds: number[];
  /** Undefined where the ids are those of a tokenizer that the server lacks. */
  prompt?: string;
}

export interface RenderSettings {
  /** To be sent with the request. */
  template?: string;
  showsPrompt: boolean;
}

/** Its reasoning parsers go by the request's switch, so an output without thinking needs a request that asks for none. */
function listRequests(scripted: ScriptedCase): JsonObject[] {
  const { subject, config } = scripted;
  // The output already ends at its stop string, and a stream cannot be derendered with one.
  const { stop, stream_options, ...asked } = forPuppet(subject.request);
  if (!config.format?.thinking || isRequestOnly(scripted)) return [asked];
  const switched = withThinking(asked, usesThinking(scripted));
  const { thinking, enable_thinking } = asObject(asked.chat_template_kwargs);
  const setsSwitch = (thinking ?? enable_thinking ?? asked.reasoning_effort) !== undefined;
  const isRealTraffic = subject.recorded !== undefined || subject.promotedFor !== undefined;
  return setsSwitch || isRealTraffic ? [asked, switched] : [switched, asked];
}

/** For a forced call, some parsers make the model write plain JSON in place of its own format. */
function imposesJson(request: JsonObject, { sampling_params }: JsonObject): boolean {
  const forcesCall = !["auto", "none"].includes(readToolChoice(request).mode);
  return forcesCall && Boolean(asObject(asObject(sampling_params).structured_outputs).json);
}

/** A request that the server refuses gives that answer, as an attempt. */
export async function renderCase(
  client: VllmClient,
  scripted: ScriptedCase,
  { template, showsPrompt }: RenderSettings,
): Promise<Rendered | { refused: Attempt; request: JsonObject } | Skipped> {
  for (const request of listRequests(scripted)) {
    const transfer = await client.post(RENDER_PATH, { ...request, chat_template: template });
    const body = jsonBody(transfer);
    if (!body) return { refused: DIALECTS.chat.decodeReply(transfer, {}).attempt, request };
    if (imposesJson(request, body) && !isRequestOnly(scripted))
      return { skipped: "For this tool_choice, vLLM makes the model write JSON in place of its own format." };
    const promptIds = asIds(body.token_ids);
    const prompt = showsPrompt ? await client.detokenize(promptIds) : undefined;
    if (prompt === undefined || opensThinkingAsScripted(scripted, prompt))
      return { request, promptIds, prompt };
  }
  return { skipped: "No switch makes vLLM's prompt end as the case's thinking_open says." };
}
