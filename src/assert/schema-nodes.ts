// The schemas inside a tool's definition.

import { readTool } from "../core/request.js";
import { asArray, asObject, isObject, type Json, type JsonObject } from "../util/json.js";
import { memberPath } from "./diff.js";

const HOLD_NAMED_SCHEMAS = ["properties", "patternProperties", "$defs", "definitions"];
const HOLD_SCHEMAS = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"];
/** These hold schemas too. A server honours or ignores each as a whole, so it counts as one keyword. */
export const CONDITIONS = ["if", "then", "else", "contains", "propertyNames"];

export interface SchemaNode {
  path: string;
  schema: JsonObject;
  /** How many properties or items lie above it. A parameter's own schema has 1. */
  depth: number;
}

export const holdsSchemas = (keyword: string): boolean =>
  HOLD_NAMED_SCHEMAS.includes(keyword) || HOLD_SCHEMAS.includes(keyword);

/** Whether the keyword's value is a list or a map of schemas, of which any may go. */
export const holdsSeveralSchemas = (keyword: string, value: Json | undefined): boolean =>
  HOLD_NAMED_SCHEMAS.includes(keyword) || (HOLD_SCHEMAS.includes(keyword) && Array.isArray(value));

/** Where a tool's definition has the schema of its arguments, in any API. */
export function locateSchema(tool: JsonObject): { path: string[]; schema: JsonObject } {
  if (isObject(tool.function))
    return { path: ["function", "parameters"], schema: asObject(tool.function.parameters) };
  const field = tool.input_schema === undefined ? "parameters" : "input_schema";
  return { path: [field], schema: asObject(tool[field]) };
}

function listInnerSchemas({ schema, path, depth }: SchemaNode, keyword: string): SchemaNode[] {
  const [at, held] = [`${path}.${keyword}`, schema[keyword]];
  const named = Object.entries(asObject(held)).map(([name, inner]) => [memberPath(at, name), inner] as const);
  const listed = asArray(held).map((inner, index) => [`${at}[${index}]`, inner] as const);
  const places = HOLD_NAMED_SCHEMAS.includes(keyword) ? named : [[at, held] as const, ...listed];
  return places.flatMap(([path, inner]) =>
    isObject(inner) ? [{ path, schema: inner, depth: depth + 1 }] : [],
  );
}

/** A schema, and all the schemas inside it. */
export function listSchemaNodes(schema: JsonObject, path: string, alsoInside: string[] = []): SchemaNode[] {
  const keywords = [...HOLD_NAMED_SCHEMAS, ...HOLD_SCHEMAS, ...alsoInside];
  const walk = (node: SchemaNode): SchemaNode[] => [
    node,
    ...keywords.flatMap((keyword) => listInnerSchemas(node, keyword)).flatMap(walk),
  ];
  return walk({ path, schema, depth: 0 });
}

export type ToolSchemaNode = SchemaNode & { tool: string };

/** The schemas of all tools of a request, each with its path in that request. */
export function listToolSchemas({ tools }: JsonObject): ToolSchemaNode[] {
  return asArray(tools).flatMap((definition, index) => {
    const { name: tool } = readTool(definition);
    const { path, schema } = locateSchema(asObject(definition));
    return listSchemaNodes(schema, `tools[${index}].${path.join(".")}`).map((node) => ({ ...node, tool }));
  });
}

/** A template may take a parameter with one of these names for a part of its schema. */
export const KEYWORD_NAMES = ["description", "type", "properties", "required", "nullable"];
