// Requests of Ollama's /api/chat, in the shape of the chat API.

import { argumentsText } from "../../core/history.js";
import { withoutAbsent } from "../../core/request.js";
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from "../../util/json.js";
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

/** Calls need no ids in this API, but they do in chat. So one without gets an id that says where it stands. */
function readCalls({ tool_calls }: JsonObject, turn: number) {
  return asArray(tool_calls).map((call, place) => {
    const { name, arguments: value } = asObject(asObject(call).function);
    return {
      id: asString(asObject(call).id) || `call_${turn}_${place}`,
      type: "function",
      function: { name, arguments: argumentsText(value ?? {}) },
    };
  });
}

/** A result answers the call whose id it gives, or else the first open call of its tool, or else the first open call. */
function takeAnswered(
  open: ReturnType<typeof readCalls>,
  { tool_call_id, tool_name }: JsonObject,
): Json | undefined {
  const call =
    open.find(({ id }) => id === tool_call_id) ??
    open.find((each) => each.function.name === tool_name) ??
    open[0];
  if (call) open.splice(open.indexOf(call), 1);
  return call?.id ?? tool_call_id;
}

function readMessages(request: JsonObject): JsonObject[] {
  let open: ReturnType<typeof readCalls> = [];
  return asArray(request.messages)
    .map(asObject)
    .map((message, turn) => {
      const role = asString(message.role).toLowerCase();
      const calls = readCalls(message, turn);
      if (role === "assistant") open = [...calls];
      return withoutAbsent({
        role,
        content: contentWithImages(message),
        reasoning_content: asString(message.thinking) || undefined,
        tool_calls: calls.length > 0 ? calls : undefined,
        tool_call_id: role === "tool" ? takeAnswered(open, message) : undefined,
      });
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
    messages: readMessages(request),
    tools: tools ?? undefined,
    response_format: readFormat(format),
    chat_template_kwargs: isSwitched ? { thinking: think, enable_thinking: think } : undefined,
    reasoning_effort: asString(think) || undefined,
    max_tokens: num_predict,
    ...{ stop, temperature, top_p, top_k, seed },
    stream: stream !== false,
  });
}

/** Without messages, a request only loads or unloads the model. */
export const asksForReply = ({ messages, _debug_render_only }: JsonObject): boolean =>
  asArray(messages).length > 0 && !_debug_render_only;

export const ollamaEdits: RequestEdits = {
  promptFields: ["think", "format"],
  turnsField: "messages",
  tokenLimitField: "num_predict",
  samplingField: "options",
  withoutMedia: (turn) => withoutAbsent({ ...asObject(turn), images: undefined }),
  withTextAppended: (turn, text) => ({ ...turn, content: asString(turn.content) + text }),
};
