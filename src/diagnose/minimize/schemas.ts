// The pass over tools' JSON Schemas, and what is left of them afterwards.
import { memberPath } from "../../assert/diff.js";
import { declaredTools } from "../../core/request.js";
import {
  asArray,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  member,
} from "../../util/json.js";
import type { Pass } from "./reduction.js";
import { applyMost, edited, listSlots, removal, type Slot } from "./shrink.js";

/** Keywords that hold one schema, and those that hold a list or a map of them. */
const HOLDS_ONE = ["items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"];
const HOLDS_MANY = [
  "properties",
  "patternProperties",
  "$defs",
  "definitions",
  "anyOf",
  "oneOf",
  "allOf",
  "prefixItems",
];
/** Templates and parsers rely on these, so a schema without them would test something else. */
const FRAME = ["type", "properties"];

interface Node {
  tool: string;
  path: string;
  schema: JsonObject;
}

function children({ tool, path, schema }: Node): Node[] {
  const inner = listSlots(schema).flatMap(({ key, value }): [string, Json | undefined][] => {
    const at = memberPath(path, key);
    if (HOLDS_ONE.includes(key) && isObject(value)) return [[at, value]];
    if (!HOLDS_MANY.includes(key) && key !== "items") return [];
    return listSlots(value).map((slot) => [
      Array.isArray(value) ? `${at}[${slot.key}]` : memberPath(at, slot.key),
      slot.value,
    ]);
  });
  return inner.flatMap(([at, value]) => (isObject(value) ? [{ tool, path: at, schema: value }] : []));
}

/** The schemas of all tools, by depth. */
function parseLevels(request: JsonObject): Node[][] {
  const levels: Node[][] = [];
  let level = declaredTools(request).map(({ name, parameters }) => ({
    tool: name,
    path: "parameters",
    schema: parameters,
  }));
  for (; level.length > 0; level = level.flatMap(children)) levels.push(level);
  return levels;
}

/** References that lead nowhere, and choices with nothing to choose from. */
function looseEnds(request: JsonObject): number {
  const roots = new Map(declaredTools(request).map(({ name, parameters }) => [name, parameters]));
  const resolves = (tool: string, reference: string): boolean =>
    reference
      .split("/")
      .slice(1)
      .reduce<Json | undefined>(
        (node, key) => listSlots(node).find((slot) => slot.key === key)?.value,
        roots.get(tool),
      ) !== undefined;
  return parseLevels(request)
    .flat()
    .filter(
      ({ tool, schema }) =>
        !resolves(tool, asString(schema.$ref)) || (schema.enum && asArray(schema.enum).length === 0),
    ).length;
}

/** A property that is gone is no longer required. */
function withoutLostRequirements(request: JsonObject): JsonObject {
  const lost = parseLevels(request)
    .flat()
    .filter(({ schema }) => schema.properties)
    .flatMap(({ schema }) =>
      listSlots(schema.required).filter(
        ({ value }) => member(asObject(schema.properties), asString(value)) === undefined,
      ),
    );
  return edited(request, lost.map(removal));
}

/** From the top down, so that a large part goes in one step. */
export const shrinkSchemas: Pass = async (reduction) => {
  const keywords = (schema: JsonObject): Slot[] =>
    listSlots(schema).filter(({ key }) => !FRAME.includes(key));
  const choices = (schema: JsonObject): Slot[] =>
    [...HOLDS_MANY, "enum"].flatMap((keyword) =>
      listSlots(schema[keyword]).filter(({ key }) => keyword !== "properties" || !reduction.outputNames(key)),
    );
  for (let depth = 0; depth < parseLevels(reduction.best.request).length; depth++)
    for (const spareIn of [choices, keywords]) {
      const { request } = reduction.best;
      const spare = (parseLevels(request)[depth] ?? []).flatMap(({ schema }) => spareIn(schema));
      const allowed = looseEnds(request);
      await applyMost(
        request,
        spare.map(removal),
        async (changed) =>
          looseEnds(changed) <= allowed && reduction.tryRequest(withoutLostRequirements(changed)),
      );
    }
};

export interface Keyword {
  tool: string;
  /** Such as `parameters.properties.query.maxLength`. */
  path: string;
  value: Json | undefined;
}

/** The keywords that do more than hold other schemas. In a minimal case, the fault needs each of them. */
export function keywordsLeft(request: JsonObject): Keyword[] {
  const holds = ({ key, value }: Slot): boolean =>
    HOLDS_MANY.includes(key) || (HOLDS_ONE.includes(key) && typeof value === "object");
  return parseLevels(request)
    .flat()
    .flatMap(({ tool, path, schema }) =>
      listSlots(schema)
        .filter((slot) => !FRAME.includes(slot.key) && !holds(slot))
        .map(({ key, value }) => ({ tool, path: memberPath(path, key), value })),
    );
}
