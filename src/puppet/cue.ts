// Puts a script's cues into a request.
import { DIALECTS } from "../apis/dialects.js";
import type { Api } from "../core/request.js";
import { asArray, asObject, type Json, type JsonObject, parseJson, stringifyJson } from "../util/json.js";
import { withoutCues } from "./vocabulary.js";

/** Only these reach the puppet. The rest steer sampling, which would spoil its script, or mean nothing to it. */
const KEPT_FIELDS = [
  "messages",
  "tools",
  "tool_choice",
  "parallel_tool_calls",
  "parse_tool_calls",
  "response_format",
  "json_schema",
  "grammar",
  "stop",
  "chat_template_kwargs",
  "add_generation_prompt",
  "reasoning_format",
  "reasoning_effort",
  "thinking_budget_tokens",
  "reasoning_budget_tokens",
  "reasoning_budget_message",
  "continue_final_message",
  "stream_options",
];

/** A response's input may be a plain text, which means one user message. */
export function listTurns(request: JsonObject, api: Api): Json[] {
  const turns = request[DIALECTS[api].edits.turnsField];
  return typeof turns === "string" ? [{ role: "user", content: turns }] : asArray(turns);
}

/** The request as the puppet needs it. Icon fonts use the cues' range, so text in that range is removed. */
export function forPuppet(request: JsonObject, api: Api = "chat"): JsonObject {
  const { edits } = DIALECTS[api];
  const kept = Object.entries(request).filter(([name]) =>
    [...KEPT_FIELDS, ...edits.promptFields].includes(name),
  );
  const clean = asObject(parseJson(withoutCues(stringifyJson(Object.fromEntries(kept)))));
  return { ...clean, [edits.turnsField]: listTurns(clean, api).map(edits.withoutMedia) };
}

/** Appends cues to the turn at `index`. */
export function withCues(request: JsonObject, index: number, cues: string, api: Api = "chat"): JsonObject {
  const turns = listTurns(request, api);
  const { edits } = DIALECTS[api];
  return {
    ...request,
    [edits.turnsField]: turns.with(index, edits.withTextAppended(asObject(turns[index]), cues)),
  };
}

export function withSampling(request: JsonObject, settings: JsonObject, api: Api): JsonObject {
  const field = DIALECTS[api].edits.samplingField;
  return { ...request, ...(field ? { [field]: { ...asObject(request[field]), ...settings } } : settings) };
}

export const withTokenLimit = (request: JsonObject, tokens: number, api: Api): JsonObject =>
  withSampling(request, { [DIALECTS[api].edits.tokenLimitField]: tokens }, api);

/** The request with the template's thinking switches set. */
export function withThinking(request: JsonObject, on: boolean): JsonObject {
  return {
    ...request,
    chat_template_kwargs: { ...asObject(request.chat_template_kwargs), thinking: on, enable_thinking: on },
  };
}
