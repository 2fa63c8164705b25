// Finds the message, field or tool for which a request is refused, by trying the request without its parts.
import { DIALECTS } from "../../apis/dialects.js";
import { memberPath } from "../../assert/diff.js";
import type { Culprit } from "../../core/culprit.js";
import type { Api } from "../../core/request.js";
import { findFirstFailing, findNeeded } from "../../util/halving.js";
import { asArray, asObject, asString, type Json, type JsonObject } from "../../util/json.js";
import { findInTool } from "./in-tool.js";

const PLAIN_TURN = { role: "user", content: "Hello." };
/** Each member of these is a setting of its own. */
const GROUPS_OF_SETTINGS = ["chat_template_kwargs", "output_config", "reasoning"];
/** A request needs these. */
const ALWAYS_KEPT = ["model", "max_tokens"];

/** Whether the server refuses this request as it refused the first. */
export type Fails = (request: JsonObject) => Promise<boolean>;

type Setting = { field: string; key?: string; value: Json | undefined };
type PlacedTool = { index: number; tool: JsonObject };
type Part = Setting | PlacedTool;

const isTool = (part: Part): part is PlacedTool => "tool" in part;

function listParts(request: JsonObject, turnsField: string): Part[] {
  const tools = asArray(request.tools).map((tool, index) => ({ index, tool: asObject(tool) }));
  const settings = Object.entries(request)
    .filter(([field]) => ![turnsField, "tools", ...ALWAYS_KEPT].includes(field))
    .flatMap(([field, value]): Setting[] =>
      GROUPS_OF_SETTINGS.includes(field)
        ? Object.entries(asObject(value)).map(([key, inner]) => ({ field, key, value: inner }))
        : [{ field, value }],
    );
  return [...tools, ...settings];
}

function assemble(base: JsonObject, parts: readonly Part[]): JsonObject {
  const tools = parts.filter(isTool);
  const request: JsonObject = { ...base, ...(tools.length > 0 && { tools: tools.map(({ tool }) => tool) }) };
  for (const part of parts)
    if (!isTool(part))
      request[part.field] =
        part.key === undefined ? part.value : { ...asObject(request[part.field]), [part.key]: part.value };
  return request;
}

async function findInParts(request: JsonObject, turnsField: string, fails: Fails): Promise<Culprit[]> {
  const kept = Object.entries(request).filter(([field]) => ALWAYS_KEPT.includes(field));
  const base = { ...Object.fromEntries(kept), [turnsField]: [PLAIN_TURN] };
  const needed = await findNeeded(listParts(request, turnsField), (parts) => fails(assemble(base, parts)));
  const culprits: Culprit[] = [];
  for (const [at, part] of needed.entries()) {
    if (isTool(part)) {
      const failsWith = (tool: JsonObject) => fails(assemble(base, needed.with(at, { ...part, tool })));
      culprits.push(...(await findInTool(part.tool, part.index, failsWith)));
    } else {
      const path = part.key === undefined ? part.field : memberPath(part.field, part.key);
      culprits.push({ path, label: path });
    }
  }
  return culprits;
}

/** The message with which the conversation first becomes one that is refused. */
async function findInTurns(request: JsonObject, turnsField: string, fails: Fails): Promise<Culprit[]> {
  const turns = asArray(request[turnsField]);
  if (turns.length < 2 || !(await fails(request))) return [];
  const count = await findFirstFailing(turns.length, (length) => {
    const start = turns.slice(0, length);
    // A server takes a last message of the assistant's for the start of the answer.
    const closing = ["user", "tool"].includes(asString(asObject(start.at(-1)).role)) ? [] : [PLAIN_TURN];
    return fails({ ...request, [turnsField]: [...start, ...closing] });
  });
  const { role, type } = asObject(turns[count - 1]);
  const path = `${turnsField}[${count - 1}]`;
  const what = role === undefined ? `of the type ${asString(type)}` : `with the role ${asString(role)}`;
  return [{ path, label: `${path}, ${what}` }];
}

/** Empty where even the plainest request is refused in the same way. */
export async function findInRequest(api: Api, request: JsonObject, fails: Fails): Promise<Culprit[]> {
  const { turnsField } = DIALECTS[api].edits;
  const failsWithoutTurns = await fails({ ...request, [turnsField]: [PLAIN_TURN] });
  return (failsWithoutTurns ? findInParts : findInTurns)(request, turnsField, fails);
}
