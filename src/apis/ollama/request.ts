// Requests of Ollama's /api/chat, in the shape of the chat API.

import { argumentsText } from "../../core/history.js";
import { withoutAbsent } from "../../core/request.js";
import {
  asArray,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  objectsIn,
} from "../../util/json.js";
import type { RequestEdits } from "../request-edits.js";

export const OLLAMA_PATH = "/api/chat";

function contentWithImages({ content, images }: JsonObject): Json | undefined {
  if (asArray(images).length === 0) return content ?? "";
  const parts = asArray(images).map((data) => ({
    type: "image_url",
    image_url: { url: `data:image/png;base64,${asString(data)}` },
  }));
  return [...parts, { type: "text", text: asString(content) }];
}

function readCall(call: Json): JsonObject {
  const { id, function: called } = asObject(call);
  const { name, arguments: value } = asObject(called);
  return withoutAbsent({ id, type: "function", function: { name, arguments: argumentsText(value ?? {}) } });
}

/** Ids are optional in this API. Without them, results answer calls in order. */
function readMessage(message: JsonObject): JsonObject {
  const calls = asArray(message.tool_calls).map(readCall);
  return withoutAbsent({
    role: asString(message.role).toLowerCase(),
    content: contentWithImages(message),
    reasoning_content: asString(message.thinking) || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
    name: message.tool_name ?? undefined,
    tool_call_id: message.tool_call_id ?? undefined,
  });
}

function readFormat(format: Json | undefined): JsonObject | undefined {
  if (isObject(format)) return { type: "json_schema", json_schema: { schema: format } };
  return format === "json" ? { type: "json_object" } : undefined;
}

export function meaning(request: JsonObject): JsonObject {
  const { model, tools, think, format, stream } = request;
  const { num_predict, stop, temperature, top_p, top_k, seed } = asObject(request.options);
  const isSwitched = typeof think === "boolean";
  return withoutAbsent({
    model,
    messages: objectsIn(request.messages).map(readMessage),
    tools: tools ?? undefined,
    response_format: readFormat(format),
    chat_template_kwargs: isSwitched ? { thinking: think, enable_thinking: think } : undefined,
    reasoning_effort: asString(think) || undefined,
    max_tokens: num_predict,
    ...{ stop, temperature, top_p, top_k, seed },
    stream: stream !== false,
  });
}

export function explainOtherPurpose({ messages, _debug_render_only }: JsonObject): string | undefined {
  if (asArray(messages).length === 0) return "It has no messages, so it only loads or unloads the model.";
  return _debug_render_only ? "It asks only for its prompt." : undefined;
}

export const ollamaEdits: RequestEdits = {
  promptFields: ["think", "format"],
  turnsField: "messages",
  tokenLimitField: "num_predict",
  samplingField: "options",
  withoutMedia: (turn) => withoutAbsent({ ...asObject(turn), images: undefined }),
  withTextAppended: (turn, text) => ({ ...turn, content: asString(turn.content) + text }),
};
