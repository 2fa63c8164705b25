// Some templates take a parameter for a part of its schema if it has a keyword's name, and leave it out of the prompt.
// The server gets such a parameter under another name, and the client under its own.
import { DIALECTS } from "../../apis/dialects.js";
import { SHAPES } from "../../apis/shapes.js";
import { CONDITIONS, KEYWORD_NAMES, listSchemaNodes, locateSchema } from "../../assert/schema-nodes.js";
import { type Change, defineChange } from "../../core/adapters.js";
import { parseAsWrittenWithinLimit } from "../../core/nesting.js";
import type { Reply } from "../../core/reply.js";
import { type Api, readTool } from "../../core/request.js";
import {
  asArray,
  asObject,
  type Json,
  type JsonObject,
  objectsIn,
  parseAsWritten,
  stringifyJson,
} from "../../util/json.js";
import { asksForSeveralChoices } from "../replies.js";
import { type Renaming, renameArguments, renameKeys } from "./renamed-arguments.js";
import { type Adapted, unchanged } from "./turns.js";

const renamed = defineChange(
  "rename-parameters",
  "renamed",
  ({ parameters }: { parameters: string[] }) => `Gave the server other names for ${parameters.join(", ")}.`,
);
export const describeRestoredNames = defineChange(
  "rename-parameters",
  "names-restored",
  () => "Gave the client the arguments under the names that it declared.",
);

interface RenamedTool {
  definition: JsonObject;
  toServer: Renaming;
  toClient: Renaming;
}

const listSchemas = (tool: JsonObject): JsonObject[] =>
  listSchemaNodes(locateSchema(tool).schema, "", CONDITIONS).map(({ schema }) => schema);

/** A new name is the same in every turn, and is no other parameter's. */
function chooseNames(tool: JsonObject): Map<string, string> {
  const taken = new Set(listSchemas(tool).flatMap(({ properties }) => Object.keys(asObject(properties))));
  const findFree = (name: string): string => (taken.has(name) ? findFree(`${name}_`) : name);
  return new Map(KEYWORD_NAMES.filter((name) => taken.has(name)).map((name) => [name, findFree(name)]));
}

function renameTool(tool: JsonObject): RenamedTool | undefined {
  const names = chooseNames(tool);
  if (names.size === 0) return undefined;
  const rename = (name: string): string => names.get(name) ?? name;
  const definition = asObject(parseAsWritten(stringifyJson(tool)));
  for (const schema of listSchemas(definition)) {
    const { properties, required, $ref } = schema;
    if (properties) schema.properties = renameKeys(asObject(properties), rename);
    if (Array.isArray(required)) schema.required = required.map((name) => rename(String(name)));
    if (typeof $ref === "string") schema.$ref = $ref.replace(/(?<=\/properties\/)[^/]+/g, rename);
  }
  const ownNames = new Map([...names].map(([own, other]) => [other, own]));
  return {
    definition,
    toServer: { schema: locateSchema(tool).schema, names },
    toClient: { schema: locateSchema(definition).schema, names: ownNames },
  };
}

function renameTools(request: JsonObject): Map<string, RenamedTool> {
  // A reply that is written anew has one choice, so the others would be lost.
  if (asksForSeveralChoices(request)) return new Map();
  const entries = objectsIn(request.tools).flatMap((tool) => {
    const renamedTool = renameTool(tool);
    return renamedTool ? [[readTool(tool).name, renamedTool] as const] : [];
  });
  return new Map(entries);
}

/** Arguments are an object or its text, and stay so. A text without a name to change keeps its bytes. */
function inArguments<Given extends Json>(given: Given, renaming: Renaming | undefined): Given {
  if (!renaming) return given;
  if (typeof given !== "string") return renameArguments(given, renaming) as Given;
  const value = parseAsWrittenWithinLimit(given) ?? null;
  const changed = renameArguments(value, renaming);
  return changed === value ? given : (stringifyJson(changed) as Given);
}

export function renameParameters(api: Api, request: JsonObject): Adapted {
  const byName = renameTools(request);
  if (byName.size === 0) return unchanged(request);
  const tools = asArray(request.tools).map((tool) => byName.get(readTool(tool).name)?.definition ?? tool);
  const { turnsField } = DIALECTS[api].edits;
  const renameCalls = (turn: JsonObject): JsonObject =>
    SHAPES[api].withArguments(turn, (name, given) => inArguments(given, byName.get(name)?.toServer));
  const turns = Array.isArray(request[turnsField])
    ? objectsIn(request[turnsField]).map(renameCalls)
    : request[turnsField];
  const parameters = [...byName].flatMap(([tool, { toServer }]) =>
    [...toServer.names.keys()].map((name) => `${name} of ${tool}`),
  );
  return { request: { ...request, tools, [turnsField]: turns }, changes: [renamed({ parameters })] };
}

/** The reply with its calls' arguments under the client's names, which `request` has. */
export function renameInReply(request: JsonObject, reply: Reply): Reply {
  const byName = renameTools(request);
  const calls = reply.calls.map((call) => ({
    ...call,
    arguments: inArguments(call.arguments, byName.get(call.name)?.toClient),
  }));
  return calls.some((call, at) => call.arguments !== reply.calls[at]?.arguments)
    ? { ...reply, calls }
    : reply;
}

export const isRenaming = ({ adapter }: Change): boolean => adapter === "rename-parameters";
