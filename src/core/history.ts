// The earlier turns of a request.
import { asArray, asObject, asString, type Json, type JsonObject, stringifyJson } from "../util/json.js";
import { readReasoning, readRefusal } from "./message-text.js";
import { nestsTooDeep } from "./nesting.js";
import type { ToolCall } from "./reply.js";
import { messageText } from "./request.js";

export interface PastMessage {
  /** Its place in the request, such as `messages[2]`. */
  path: string;
  role: string;
  text: string;
  reasoning: string;
  calls: ToolCall[];
  /** For a tool's result: the id of the call that it answers. */
  answers?: string;
}

/** Arguments should be a string of JSON. Where they are the value itself, this is its text. */
export const argumentsText = (value: Json | undefined): string =>
  typeof value === "string" || value === undefined || value === null ? asString(value) : stringifyJson(value);

/** The function of a call. A custom tool takes free text, which is read as its one argument. */
export function functionOf(call: JsonObject): JsonObject {
  const { name, input } = asObject(call.custom);
  return call.custom ? { name, arguments: stringifyJson({ input }) } : asObject(call.function);
}

export function readHistory(request: JsonObject): PastMessage[] {
  return asArray(request.messages)
    .map(asObject)
    .map((message, index) => ({
      path: `messages[${index}]`,
      role: asString(message.role),
      text: messageText(message) || readRefusal(message),
      reasoning: readReasoning(message),
      calls: asArray(message.tool_calls)
        .map(asObject)
        .map((call) => ({
          id: asString(call.id) || null,
          name: asString(functionOf(call).name),
          arguments: argumentsText(functionOf(call).arguments),
        })),
      answers: message.role === "tool" ? asString(message.tool_call_id) : undefined,
    }));
}

/** Arguments are JSON inside a string, so the depth of the request does not show theirs. */
export const sendsBackTooDeep = (request: JsonObject): boolean =>
  readHistory(request).some(({ calls }) => calls.some((call) => nestsTooDeep(call.arguments)));
