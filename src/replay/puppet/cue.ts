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

/** The request as the puppet needs it. Icon fonts use the cues' range, so text in that range is removed. */
export function forPuppet(request: JsonObject): JsonObject {
  const kept = Object.fromEntries(Object.entries(request).filter(([name]) => KEPT_MEMBERS.includes(name)));
  const clean = asObject(parseJson(stringifyJson(kept).replace(CUE_RANGE, "")));
  return { ...clean, messages: asArray(clean.messages).map(withoutMedia) };
}

function append(content: Json | undefined, cues: string): Json {
  if (!Array.isArray(content)) return asString(content) + cues;
  const last = asObject(content.at(-1));
  return [...content.slice(0, -1), { ...last, type: "text", text: asString(last.text) + cues }];
}

/** Appends cues to the message at `index`. */
export function withCues(request: JsonObject, index: number, cues: string): JsonObject {
  const messages = asArray(request.messages);
  const message = asObject(messages[index]);
  return {
    ...request,
    messages: messages.with(index, { ...message, content: append(message.content, cues) }),
  };
}

/** The request with the template's thinking switches set. */
export function withThinking(request: JsonObject, on: boolean): JsonObject {
  return {
    ...request,
    chat_template_kwargs: { ...asObject(request.chat_template_kwargs), thinking: on, enable_thinking: on },
  };
}
