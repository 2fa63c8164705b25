// Requests of OpenAI's Responses API, in the shape of the chat API.

import { withoutAbsent } from "../../core/request.js";
import { asArray, asObject, asString, type Json, type JsonObject, objectsIn } from "../../util/json.js";
import { appendToParts, type RequestEdits, replaceImages } from "../request-edits.js";
import { callOf, textOf } from "./items.js";

function partsOf(content: Json | undefined): Json[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return objectsIn(content).flatMap(({ type, text, refusal, image_url }): Json[] => {
    if (type === "input_image") return [{ type: "image_url", image_url: { url: image_url } }];
    return (text ?? refusal) === undefined ? [] : [{ type: "text", text: text ?? refusal }];
  });
}

/** The reasoning, text and calls of one turn are items of their own, which chat has in one message. */
function messagesOf(request: JsonObject, keepsAllReasoning: boolean): JsonObject[] {
  const { instructions, input } = request;
  const messages: JsonObject[] = [];
  if (instructions !== undefined) messages.push({ role: "system", content: asString(instructions) });
  if (typeof input === "string") messages.push({ role: "user", content: input });
  const turn = (): JsonObject => {
    if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", content: [] });
    return asObject(messages.at(-1));
  };
  const extend = (key: string, values: Json[]): void => {
    const message = turn();
    message[key] = asArray(message[key]).concat(values);
  };
  for (const item of objectsIn(input)) {
    const { type, role, content, call_id, output } = item;
    const call = callOf(item);
    if (call)
      extend("tool_calls", [
        { id: call.id, type: "function", function: { name: call.name, arguments: call.arguments } },
      ]);
    else if (type === "reasoning") {
      const earlier = keepsAllReasoning ? asString(turn().reasoning_content) : "";
      turn().reasoning_content = earlier + textOf(item);
    } else if (type === "function_call_output" || type === "custom_tool_call_output")
      messages.push({
        role: "tool",
        tool_call_id: call_id,
        content: typeof output === "string" ? output : partsOf(output),
      });
    else if (role === "assistant") extend("content", partsOf(content));
    else if (role && content !== undefined) messages.push({ role, content: partsOf(content) });
  }
  return messages;
}

const functionsOf = (tools: JsonObject[]): JsonObject[] =>
  tools
    .filter(({ type }) => type === "function")
    .map(({ type, ...tool }) => ({ type, function: "strict" in tool ? tool : { ...tool, strict: true } }));

const toolsOf = ({ tools }: JsonObject): JsonObject[] => objectsIn(tools);

/** Tools that a model can call by name, other than the request's plain functions. */
export function findOtherTools(request: JsonObject): JsonObject[] {
  const declared = [...toolsOf(request), ...objectsIn(request.input).flatMap(toolsOf)];
  const plain = new Set(toolsOf(request).filter(({ type }) => type === "function"));
  return declared
    .flatMap((tool) => (tool.type === "namespace" ? toolsOf(tool) : [tool]))
    .filter((tool) => !plain.has(tool) && (tool.type === "function" || tool.type === "custom"));
}

/**
 * The part of a request that chat has a direct form for. Any other field is passed on as it is.
 * A turn may have several reasoning items, and by default only its last is kept.
 */
export function buildPlainChatRequest(request: JsonObject, { keepsAllReasoning = false } = {}): JsonObject {
  const { input, instructions, tools, max_output_tokens, reasoning, ...rest } = request;
  const functions = functionsOf(toolsOf(request));
  return withoutAbsent({
    ...rest,
    messages: messagesOf(request, keepsAllReasoning),
    tools: functions.length > 0 ? functions : undefined,
    max_tokens: max_output_tokens ?? rest.max_tokens,
    reasoning_effort: asObject(reasoning).effort ?? rest.reasoning_effort,
  });
}

export function meaning(request: JsonObject): JsonObject {
  const chat = buildPlainChatRequest(request, { keepsAllReasoning: true });
  const others = findOtherTools(request).map(({ type, ...tool }) => ({ type, [asString(type)]: tool }));
  const { type = "text", ...format } = asObject(asObject(request.text).format);
  return withoutAbsent({
    ...chat,
    tools: others.length > 0 ? [...asArray(chat.tools), ...others] : chat.tools,
    response_format: type === "text" ? chat.response_format : { type, json_schema: format },
  });
}

export const responsesEdits: RequestEdits = {
  promptFields: ["instructions", "input", "text", "reasoning", "previous_response_id"],
  turnsField: "input",
  tokenLimitField: "max_output_tokens",
  withoutMedia: (item) => replaceImages(item, "input_image", "input_text"),
  withTextAppended(item, text, marks) {
    const extend = (content: Json | undefined): Json => appendToParts(content, "input_text", text, marks);
    if (item.output !== undefined) return { ...item, output: extend(item.output) };
    const asks = item.role !== undefined && item.role !== "assistant";
    return asks ? { ...item, content: extend(item.content) } : item;
  },
};
