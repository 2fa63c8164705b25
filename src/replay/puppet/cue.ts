// Puts a script's cues into a request.
import {
  asArray,
  asObject,
  asString,
  type Json,
  type JsonObject,
  parseJson,
  stringifyJson,
} from "../../model/json.js";
import type { Api } from "../../model/request.js";
import { NATIVE_FORMS, type RequestForm } from "./native-cue.js";
import { CUE_RANGE } from "./vocabulary.js";

/** Only these reach the puppet. The rest steer sampling, which would spoil its script, or mean nothing to it. */
const KEPT_MEMBERS = [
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

/** The puppet has no projector, so media become a word. */
function withoutMedia(message: Json): Json {
  const { content } = asObject(message);
  if (!Array.isArray(content)) return message;
  const parts = content
    .map(asObject)
    .map((part) => (part.type === "text" ? part : { type: "text", text: "[media]" }));
  return { ...asObject(message), content: parts };
}

function append(content: Json | undefined, cues: string): Json {
  if (!Array.isArray(content)) return asString(content) + cues;
  const last = asObject(content.at(-1));
  return [...content.slice(0, -1), { ...last, type: "text", text: asString(last.text) + cues }];
}

const FORMS: Record<Api, RequestForm> = {
  chat: {
    kept: [],
    turns: "messages",
    tokenLimit: "max_tokens",
    withoutMedia,
    withCues: (message, cues) => ({ ...message, content: append(message.content, cues) }),
  },
  ...NATIVE_FORMS,
};

/** A response's input may be a plain text, which means one user message. */
export function turnsOf(request: JsonObject, api: Api): Json[] {
  const turns = request[FORMS[api].turns];
  return typeof turns === "string" ? [{ role: "user", content: turns }] : asArray(turns);
}

/** The request as the puppet needs it. Icon fonts use the cues' range, so text in that range is removed. */
export function forPuppet(request: JsonObject, api: Api = "chat"): JsonObject {
  const form = FORMS[api];
  const kept = Object.entries(request).filter(([name]) => [...KEPT_MEMBERS, ...form.kept].includes(name));
  const clean = asObject(parseJson(stringifyJson(Object.fromEntries(kept)).replace(CUE_RANGE, "")));
  return { ...clean, [form.turns]: turnsOf(clean, api).map(form.withoutMedia) };
}

/** Appends cues to the turn at `index`. */
export function withCues(request: JsonObject, index: number, cues: string, api: Api = "chat"): JsonObject {
  const turns = turnsOf(request, api);
  const form = FORMS[api];
  return { ...request, [form.turns]: turns.with(index, form.withCues(asObject(turns[index]), cues)) };
}

export const withTokenLimit = (request: JsonObject, tokens: number, api: Api): JsonObject => ({
  ...request,
  [FORMS[api].tokenLimit]: tokens,
});

/** The request with the template's thinking switches set. */
export function withThinking(request: JsonObject, on: boolean): JsonObject {
  return {
    ...request,
    chat_template_kwargs: { ...asObject(request.chat_template_kwargs), thinking: on, enable_thinking: on },
  };
}
