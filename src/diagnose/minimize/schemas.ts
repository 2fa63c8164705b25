// The pass over tools' JSON Schemas, and what is left of them afterwards.
import { memberPath } from "../../assert/diff.js";
import {
  CONDITIONS,
  holdsSchemas,
  holdsSeveralSchemas,
  listSchemaNodes,
  type ToolSchemaNode,
} from "../../assert/schema-nodes.js";
import { declaredTools } from "../../core/request.js";
import { asArray, asObject, asString, type Json, type JsonObject, member } from "../../util/json.js";
import type { Pass } from "./reduction.js";
import { applyMost, edited, listSlots, removal, type Slot } from "./shrink.js";

/** Templates and parsers rely on these, so a schema without them would test something else. */
const FRAME = ["type", "properties"];

const listSchemas = (request: JsonObject): ToolSchemaNode[] =>
  declaredTools(request).flatMap(({ name, parameters }) =>
    listSchemaNodes(parameters, "parameters", CONDITIONS).map((node) => ({ ...node, tool: name })),
  );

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
  return listSchemas(request).filter(
    ({ tool, schema }) =>
      !resolves(tool, asString(schema.$ref)) || (schema.enum && asArray(schema.enum).length === 0),
  ).length;
}

/** A property that is gone is no longer required. */
function withoutLostRequirements(request: JsonObject): JsonObject {
  const lost = listSchemas(request)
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
    listSlots(schema)
      .filter(({ key, value }) => key === "enum" || holdsSeveralSchemas(key, value))
      .flatMap((holder) =>
        listSlots(holder.value).filter(
          ({ key }) => holder.key !== "properties" || !reduction.outputNames(key),
        ),
      );
  const schemasAt = (depth: number): ToolSchemaNode[] =>
    listSchemas(reduction.best.request).filter((node) => node.depth === depth);
  for (let depth = 0; schemasAt(depth).length > 0; depth++)
    for (const spareIn of [choices, keywords]) {
      const { request } = reduction.best;
      const spare = schemasAt(depth).flatMap(({ schema }) => spareIn(schema));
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
    (holdsSchemas(key) || CONDITIONS.includes(key)) && typeof value === "object";
  return listSchemas(request).flatMap(({ tool, path, schema }) =>
    listSlots(schema)
      .filter((slot) => !FRAME.includes(slot.key) && !holds(slot))
      .map(({ key, value }) => ({ tool, path: memberPath(path, key), value })),
  );
}
