import type { ToolCall } from "../core/reply.js";
import type { Tool } from "../core/request.js";
import { asObject, isObject, type Json, type JsonObject, tryParseJson } from "../util/json.js";

const NAME_KEY = /^(?:(?:tool|function|recipient)_?)?(?:name|id)$|^(?:tool|function|action)$/i;

/** The declared tool whose call stands inside this call's arguments. */
export function findWrappedTool(call: ToolCall, tools: readonly Tool[]): string | undefined {
  const isDeclared = (name: Json | undefined): name is string => tools.some((tool) => tool.name === name);
  const findIn = (object: JsonObject): string | undefined =>
    Object.entries(object)
      .map(([key, value]) => (isObject(value) ? key : NAME_KEY.test(key) ? value : undefined))
      .find(isDeclared);
  const outer = asObject(tryParseJson(call.arguments));
  return [outer, ...Object.values(outer).flat().filter(isObject)].map(findIn).find(Boolean);
}
