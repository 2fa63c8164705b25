// How the proxy's adapters change a chat request.
import { functionOf } from "../../core/history.js";
import { withoutAbsent } from "../../core/request.js";
import { asObject, asString, type Json, type JsonObject, objectsIn } from "../../util/json.js";
import {
  customAsFunction,
  type FlatRequest,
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

/** A custom tool, call or choice as that of a function. */
const asFunction = ({ custom, ...others }: JsonObject, called: Json | undefined): JsonObject => ({
  ...others,
  type: "function",
  function: called,
});

const flattenCall = (call: JsonObject): JsonObject =>
  isCustom(call) ? asFunction(call, functionOf(call)) : call;

function flattenChoice(choice: Json | undefined): Json | undefined {
  const chosen = asObject(choice);
  if (isCustom(chosen)) return asFunction(chosen, chosen.custom);
  if (!chosen.allowed_tools) return choice && isHosted(chosen) ? "auto" : choice;
  const allowed = asObject(chosen.allowed_tools);
  const tools = objectsIn(allowed.tools).filter((tool) => !isHosted(tool));
  return {
    ...chosen,
    allowed_tools: { ...allowed, tools: tools.map((tool) => asObject(flattenChoice(tool))) },
  };
}

function flattenTools(request: JsonObject): FlatRequest {
  const declared = objectsIn(request.tools);
  const names = declared.filter(isCustom).map(({ custom }) => asString(asObject(custom).name));
  const tools = declared
    .filter((tool) => !isHosted(tool))
    .map((tool) => (isCustom(tool) ? asFunction(tool, customAsFunction(asObject(tool.custom))) : tool));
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
  withInstructions: (request, instruction) => ({
    ...request,
    messages: [{ ...instruction, role: "system" }, ...objectsIn(request.messages)],
  }),
  withReasoning(turns, reasoning) {
    if (turns.some(({ reasoning_content }) => reasoning_content)) return turns;
    return turns.with(0, { ...turns[0], reasoning_content: reasoning });
  },
  withCallIds(turn, rename) {
    if (turn.role === "tool") return { ...turn, tool_call_id: rename(turn.tool_call_id) };
    return mapCalls(turn, (call) => ({ ...call, id: rename(call.id) }));
  },
  withArguments: (turn, edit) =>
    mapCalls(turn, (call) => {
      const called = asObject(call.function);
      if (called.arguments === undefined) return call;
      return { ...call, function: { ...called, arguments: edit(asString(called.name), called.arguments) } };
    }),
  flattenTools,
  withoutFormat: ({ response_format, ...request }) => request,
};
