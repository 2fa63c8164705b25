// The items of OpenAI's Responses API, which requests and replies share.
import { argumentsText } from "../../core/history.js";
import type { ToolCall } from "../../core/reply.js";
import { asString, type Json, type JsonObject, objectsIn, stringifyJson } from "../../util/json.js";

/** The events that begin and end an item of a stream. */
export const ADDED = "response.output_item.added";
export const DONE = "response.output_item.done";

const joined = (parts: Json | undefined): string =>
  objectsIn(parts)
    .map(({ text, refusal }) => asString(text ?? refusal))
    .join("");

/** Of a message or a reasoning item. Hosted models show only a summary of their reasoning. */
export const textOf = ({ content, summary }: JsonObject): string => joined(content) || joined(summary);

/** A custom tool takes free text, which is read as its one argument. */
export function callOf({ type, call_id, name, arguments: text, input }: JsonObject): ToolCall | undefined {
  if (type !== "function_call" && type !== "custom_tool_call") return undefined;
  return {
    id: asString(call_id) || null,
    name: asString(name),
    arguments: type === "function_call" ? argumentsText(text) : stringifyJson({ input: asString(input) }),
  };
}
