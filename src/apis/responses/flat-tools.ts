// Turns the namespaced and custom tools of a Responses request into plain functions.
import { withoutAbsent } from "../../core/request.js";
import { asObject, asString, type Json, type JsonObject, objectsIn } from "../../util/json.js";
import {
  customAsFunction,
  type FlatRequest,
  type ToolOrigin,
  type ToolOrigins,
  withTools,
} from "../request-shape.js";
import { callOf } from "./items.js";

/** Items that only declare more tools. */
const DECLARING_ITEMS = ["additional_tools", "tool_search_output"];
/** The traces of tools that a local server does not have. */
const HOSTED_ITEM = /^(?:(?:web|file|tool)_search|code_interpreter|image_generation|mcp)_/;

interface Declared {
  tool: JsonObject;
  namespace?: string;
  /** What its namespace says of itself. Only the first tool of each carries that. */
  preface?: string;
}

const isCallable = ({ type }: JsonObject): boolean => type === "function" || type === "custom";
const declaresTools = ({ type }: JsonObject): boolean => DECLARING_ITEMS.includes(asString(type));
const isHostedItem = (item: JsonObject): boolean =>
  !declaresTools(item) && HOSTED_ITEM.test(asString(item.type));

function listDeclared(request: JsonObject): Declared[] {
  const lists = [request, ...objectsIn(request.input).filter(declaresTools)];
  const all = lists
    .flatMap(({ tools }) => objectsIn(tools))
    .flatMap((outer): Declared[] => {
      if (outer.type !== "namespace") return [{ tool: outer }];
      const namespace = asString(outer.name);
      const preface = asString(outer.description);
      return objectsIn(outer.tools).map((tool, index) => ({
        tool,
        namespace,
        ...(index === 0 && { preface }),
      }));
    });
  // A search may find a tool that is already declared.
  const keyOf = ({ tool, namespace }: Declared): string =>
    JSON.stringify([namespace, tool.name ?? tool.type]);
  const keys = all.map(keyOf);
  return all.filter((each, index) => keys.indexOf(keyOf(each)) === index);
}

/** A tool keeps its own name where no other has it, since the agent's prompt uses that name. */
function chooseName({ tool, namespace }: Declared, names: string[], origins: ToolOrigins): string {
  const own = asString(tool.name);
  if (namespace === undefined || names.indexOf(own) === names.lastIndexOf(own)) return own;
  let name = `${namespace.replace(/_+$/, "")}__${own}`;
  while (names.includes(name) || origins.has(name)) name += "_";
  return name;
}

function toFunction({ tool, namespace, preface }: Declared, name: string): JsonObject {
  const plain =
    tool.type === "custom" ? { ...customAsFunction(tool), type: "function", strict: false } : tool;
  if (namespace === undefined) return plain;
  const group = `Part of ${namespace}${preface ? `: ${preface}` : "."}`;
  return { ...plain, name, description: `${group}\n${asString(tool.description)}`.trimEnd() };
}

function findFlatName({ name, namespace }: JsonObject, origins: ToolOrigins): Json | undefined {
  const fits = (origin: ToolOrigin): boolean =>
    origin.name === name && origin.namespace === (namespace ?? undefined);
  return [...origins].find(([, origin]) => fits(origin))?.[0] ?? name;
}

function flattenItem(item: JsonObject, origins: ToolOrigins): JsonObject {
  if (item.type === "custom_tool_call_output") return { ...item, type: "function_call_output" };
  const call = callOf(item);
  if (!call || (item.type === "function_call" && !item.namespace)) return item;
  const { namespace, input, ...rest } = item;
  return { ...rest, type: "function_call", name: findFlatName(item, origins), arguments: call.arguments };
}

function flattenChoice(choice: Json | undefined, origins: ToolOrigins): Json | undefined {
  if (typeof choice !== "object" || choice === null) return choice;
  const chosen = asObject(choice);
  const toPlain = (tool: JsonObject): JsonObject => ({ type: "function", name: findFlatName(tool, origins) });
  if (chosen.type !== "allowed_tools") return isCallable(chosen) ? toPlain(chosen) : "auto";
  return { ...chosen, tools: objectsIn(chosen.tools).filter(isCallable).map(toPlain) };
}

export function flattenTools(request: JsonObject): FlatRequest {
  const declared = listDeclared(request);
  const callable = declared.filter(({ tool }) => isCallable(tool));
  const names = callable.map(({ tool }) => asString(tool.name));
  const origins = new Map<string, ToolOrigin>();
  const tools = callable.map((each) => {
    const { tool, namespace } = each;
    const name = chooseName(each, names, origins);
    const custom = tool.type === "custom";
    if (custom || namespace !== undefined)
      origins.set(name, { name: asString(tool.name), namespace, custom });
    return toFunction(each, name);
  });

  const items = objectsIn(request.input);
  const kept = items.filter((item) => !declaresTools(item) && !isHostedItem(item));
  const flat = withoutAbsent({
    ...request,
    input: Array.isArray(request.input) ? kept.map((item) => flattenItem(item, origins)) : request.input,
    tool_choice: flattenChoice(request.tool_choice, origins),
  });
  const hosted = [
    ...declared.map(({ tool }) => tool).filter((tool) => !isCallable(tool)),
    ...items.filter(isHostedItem),
  ];
  return {
    request: declared.length > 0 ? withTools(flat, tools) : flat,
    origins,
    dropped: [...new Set(hosted.map(({ type }) => asString(type)))],
  };
}
