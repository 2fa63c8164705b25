// How the proxy's adapters change a request of the Responses API.
import { withoutAbsent } from "../../core/request.js";
import { asObject, asString, type JsonObject, objectsIn } from "../../util/json.js";
import { listParts } from "../request-edits.js";
import { joinContent, type RequestShape, type TurnKind } from "../request-shape.js";
import { flattenTools } from "./flat-tools.js";
import { callOf } from "./items.js";

function kindOf(item: JsonObject): TurnKind {
  const { type = "message", role } = item;
  if (type === "reasoning" || callOf(item)) return "assistant";
  if (type === "function_call_output" || type === "custom_tool_call_output") return "result";
  if (type !== "message") return "other";
  if (role === "system" || role === "developer") return "instruction";
  return role === "user" || role === "assistant" ? role : "other";
}

const isReasoning = ({ type }: JsonObject): boolean => type === "reasoning";

export const responsesShape: RequestShape = {
  kindOf,
  textType: "input_text",
  hasOwnInstructions: ({ instructions }) => instructions !== undefined,
  withInstructions(request, { content, ...members }) {
    const { instructions, ...others } = request;
    const joined = instructions ? joinContent(instructions, content, "input_text") : content;
    if (instructions !== undefined && typeof joined === "string") return { ...request, instructions: joined };
    // Only a message can hold parts.
    const first = { type: "message", ...members, role: "system", content: listParts(joined, "input_text") };
    return { ...others, input: [first, ...objectsIn(request.input)] };
  },
  withReasoning(items, text) {
    const given = items.filter(isReasoning);
    if (given.some(({ content }) => objectsIn(content).some((part) => part.text))) return items;
    const content = [{ type: "reasoning_text", text }];
    const blank = items.findIndex(isReasoning);
    if (blank < 0) return [{ type: "reasoning", summary: [], content }, ...items];
    return items.with(blank, { ...items[blank], summary: items[blank]?.summary ?? [], content });
  },
  withCallIds: (item, rename) => ("call_id" in item ? { ...item, call_id: rename(item.call_id) } : item),
  withArguments: (item, edit) =>
    item.type === "function_call" && item.arguments
      ? { ...item, arguments: edit(asString(item.name), item.arguments) }
      : item,
  flattenTools,
  withoutFormat({ response_format, text, ...request }) {
    const { format, ...settings } = asObject(text);
    return withoutAbsent({ ...request, text: Object.keys(settings).length > 0 ? settings : undefined });
  },
};
