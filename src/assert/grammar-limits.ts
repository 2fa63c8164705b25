// A grammar is there to refuse calls that the request does not allow, however well they are written.
import type { Reading } from "../core/reading.js";
import { declaredTools, readToolChoice, type Tool } from "../core/request.js";
import { toolNamed } from "../formats/format.js";
import { ValueSchema } from "../formats/scan/value-schema.js";
import { isObject, type Json, type JsonObject, stringifyJson, tryParseJson } from "../util/json.js";
import { violation } from "./schemas.js";

function hasUndeclaredKey(value: Json | undefined, schema: ValueSchema): boolean {
  if (Array.isArray(value)) return value.some((item, index) => hasUndeclaredKey(item, schema.item(index)));
  if (!isObject(value)) return false;
  const { declaredKeys } = schema;
  return Object.entries(value).some(
    ([key, each]) => !declaredKeys.includes(key) || hasUndeclaredKey(each, schema.property(key)),
  );
}

function fitsTool(text: string, tool: Tool | undefined, isRefusedInValue: boolean): boolean {
  if (!tool || violation(tool.parameters, text)) return false;
  // We do not check formats such as date, and a grammar may.
  if (isRefusedInValue && stringifyJson(tool.parameters).includes('"format":')) return false;
  return !hasUndeclaredKey(tryParseJson(text), ValueSchema.ofArguments(tool));
}

/** False wherever a grammar may have a right to refuse this output at this offset. */
export function requestAllows(
  request: JsonObject,
  { reply, spans, malformations }: Reading,
  offset: number,
): boolean {
  const { mode, only } = readToolChoice(request);
  const constrainsOutput =
    mode !== "auto" || only || request.response_format || request.json_schema || request.grammar;
  if (constrainsOutput || malformations.length > 0) return false;
  // Servers differ on whether a request that is silent about it allows several calls.
  if (reply.calls.length > 1 && request.parallel_tool_calls !== true) return false;
  const tools = declaredTools(request);
  const isRefusedInValue = spans.some(
    ({ type, start, end }) => type === "argument" && start <= offset && offset <= end,
  );
  return reply.calls.every((call) =>
    fitsTool(call.arguments, toolNamed({ tools }, call.name), isRefusedInValue),
  );
}
