// How the proxy's adapters change a chat request.
import { functionOf } from "../../core/history.js";
import { withoutAbsent } from "../../core/request.js";
import { asObject, asString, type Json, type JsonObject } from "../../util/json.js";
import {
  customAsFunction,
  type FlatRequest,
  objectsIn,
  type RequestShape,
  type TurnKind,
  withTools,
} from "../request-shape.js";

const KINDS = new Map<Json | undefined, TurnKind>([
  ["system", "instruction"],
  ["developer", "instruction"],
  ["user", "user"],
  ["assistant", "assistant"],
  ["tool", "result"],
  ["function", "result"],
]);

const isCustom = ({ type }: JsonObject): boolean => type === "custom";
const isHosted = (tool: JsonObject): boolean => !isCustom(tool) && (tool.type ?? "function") !== "function";

function mapCalls(message: JsonObject, edit: (call: JsonObject) => JsonObject): JsonObject {
  return message.tool_calls ? { ...message, tool_calls: objectsIn(message.tool_calls).map(edit) } : message;
}

const flattenCall = (call: JsonObject): JsonObject =>
  isCustom(call) ? { id: call.id, type: "function", function: functionOf(call) } : call;

function flattenChoice(choice: Json | undefined): Json | undefined {
  const { type, custom, allowed_tools: allowed } = asObject(choice);
  if (type === "custom") return { type: "function", function: custom };
  if (!allowed) return choice && isHosted(asObject(choice)) ? "auto" : choice;
  const tools = objectsIn(asObject(allowed).tools).filter((tool) => !isHosted(tool));
  return {
    type,
    allowed_tools: { ...asObject(allowed), tools: tools.map((tool) => asObject(flattenChoice(tool))) },
  };
}

function flattenTools(request: JsonObject): FlatRequest {
  const declared = objectsIn(request.tools);
  const names = declared.filter(isCustom).map(({ custom }) => asString(asObject(custom).name));
  const tools = declared
    .filter((tool) => !isHosted(tool))
    .map((tool) =>
      isCustom(tool) ? { type: "function", function: customAsFunction(asObject(tool.custom)) } : tool,
    );
  const messages = objectsIn(request.messages).map((message) => mapCalls(message, flattenCall));
  const flat = withoutAbsent({ ...request, messages, tool_choice: flattenChoice(request.tool_choice) });
  return {
    request: declared.length > 0 ? withTools(flat, tools) : flat,
    origins: new Map(names.map((name) => [name, { name, custom: true }])),
    dropped: declared.filter(isHosted).map(({ type }) => asString(type)),
  };
}

export const chatShape: RequestShape = {
  kindOf: ({ role }) => KINDS.get(role) ?? "other",
  textType: "text",
  hasOwnInstructions: () => false,
  withInstructions: (request, content) => ({
    ...request,
    messages: [{ role: "system", content }, ...objectsIn(request.messages)],
  }),
  withReasoning(turns, reasoning) {
    if (turns.some(({ reasoning_content }) => reasoning_content)) return turns;
    return turns.with(0, { ...turns[0], reasoning_content: reasoning });
  },
  withCallIds(turn, rename) {
    if (turn.role === "tool") return { ...turn, tool_call_id: rename(turn.tool_call_id) };
    return mapCalls(turn, (call) => ({ ...call, id: rename(call.id) }));
  },
  flattenTools,
  withoutFormat: ({ response_format, ...request }) => request,
};
