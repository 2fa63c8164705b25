// An agent's request with its roles, fields and schemas, but with little of its prose and few of its tools.
import { DIALECTS } from "../../../apis/dialects.js";
import { withTools } from "../../../apis/request-shape.js";
import { SHAPES } from "../../../apis/shapes.js";
import { type Api, readTool, withoutAbsent } from "../../../core/request.js";
import { listTurns } from "../../../puppet/cue.js";
import {
  asArray,
  asObject,
  isObject,
  type Json,
  type JsonObject,
  objectsIn,
  stringifyJson,
  tryParseJson,
} from "../../../util/json.js";

const LONGEST_MESSAGE = 120;
const LONGEST_DESCRIPTION = 60;
/** Some templates fail on a parameter that has no description. */
const LONGEST_PARAMETER_DESCRIPTION = 10;
/** Servers check these, so a part of one is of no use. */
const OPAQUE_FIELDS = ["signature", "encrypted_content"];

export type Path = readonly (string | number)[];

/** Gives each string in a value to `change`. A call's arguments are JSON inside a string, and are opened too. */
export function mapTexts(value: Json, change: (text: string, path: Path) => string, path: Path = []): Json {
  if (Array.isArray(value)) return value.map((item, at) => mapTexts(item, change, [...path, at]));
  if (isObject(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, item && mapTexts(item, change, [...path, key])]),
    );
  if (typeof value !== "string") return value;
  const values = path.at(-1) === "arguments" ? tryParseJson(value) : undefined;
  return isObject(values) ? stringifyJson(mapTexts(values, change, path)) : change(value, path);
}

function keepStart(text: string, length: number): string {
  if (text.length <= length) return text;
  const [firstLine = ""] = text.trim().split("\n");
  if (firstLine.length <= length) return firstLine;
  // Without the last word, which may be only a part of one.
  return [...firstLine]
    .slice(0, length)
    .join("")
    .replace(/\s+\S*$/, "");
}

const shortenTurn = (turn: Json): Json =>
  mapTexts(turn, (text, path) =>
    OPAQUE_FIELDS.includes(String(path.at(-1))) ? text : keepStart(text, LONGEST_MESSAGE),
  );

const shortenTool = (tool: Json): Json =>
  mapTexts(tool, (text, path) => {
    if (path.at(-1) !== "description") return text;
    return keepStart(text, path.includes("properties") ? LONGEST_PARAMETER_DESCRIPTION : LONGEST_DESCRIPTION);
  });

export function shorten(api: Api, request: JsonObject): JsonObject {
  const { turnsField, withoutMedia } = DIALECTS[api].edits;
  const { system, instructions, tools } = request;
  return withoutAbsent({
    ...request,
    system: system && shortenTurn(system),
    instructions: instructions && shortenTurn(instructions),
    tools: tools && asArray(tools).map(shortenTool),
    [turnsField]: listTurns(request, api).map(withoutMedia).map(shortenTurn),
  });
}

/** A tool that holds others, such as a namespace, stays if one of those does. */
function filterTools(tools: Json | undefined, keeps: (name: string) => boolean): JsonObject[] {
  return objectsIn(tools).flatMap((tool) => {
    if (tool.tools === undefined) return keeps(readTool(tool).name) ? [tool] : [];
    const inner = filterTools(tool.tools, keeps);
    return inner.length > 0 ? [{ ...tool, tools: inner }] : [];
  });
}

export const keepingTools = (request: JsonObject, keeps: (name: string) => boolean): JsonObject =>
  withTools(request, filterTools(request.tools, keeps));

/** The request with this text in place of what the user said last. */
export function withTask(api: Api, request: JsonObject, task: string): JsonObject {
  const turns = listTurns(request, api).map(asObject);
  const at = turns.findLastIndex((turn) => SHAPES[api].kindOf(turn) === "user");
  const turn = turns[at] ?? { role: "user" };
  const parts = objectsIn(turn.content);
  const last = parts.findLastIndex(({ text }) => typeof text === "string");
  const asking = { ...turn, content: last < 0 ? task : parts.with(last, { ...parts[last], text: task }) };
  const instructions = turns.slice(at + 1).filter((later) => SHAPES[api].kindOf(later) === "instruction");
  return {
    ...request,
    [DIALECTS[api].edits.turnsField]: [...turns.slice(0, Math.max(at, 0)), asking, ...instructions],
  };
}

/** Reasoning is a member of a turn, a block in it, or a turn of its own, as the API has it. */
export function withoutReasoning(api: Api, request: JsonObject): JsonObject {
  const isOther = (item: Json): boolean =>
    !/^(?:reasoning|(?:redacted_)?thinking)$/.test(String(asObject(item).type));
  const turns = listTurns(request, api)
    .filter(isOther)
    .map(asObject)
    .map(({ reasoning_content, reasoning, reasoning_details, thinking, ...turn }) =>
      Array.isArray(turn.content) ? { ...turn, content: turn.content.filter(isOther) } : turn,
    );
  return { ...request, [DIALECTS[api].edits.turnsField]: turns };
}
