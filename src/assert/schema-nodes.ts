// The schemas inside a tool's definition.
import { asArray, asObject, isObject, type JsonObject } from "../util/json.js";
import { memberPath } from "./diff.js";

const HOLD_NAMED_SCHEMAS = ["properties", "patternProperties", "$defs", "definitions"];
const HOLD_SCHEMAS = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"];

export interface SchemaNode {
  path: string;
  schema: JsonObject;
  /** How many properties or items lie above it. A parameter's own schema has 1. */
  depth: number;
}

export const holdsSchemas = (keyword: string): boolean =>
  HOLD_NAMED_SCHEMAS.includes(keyword) || HOLD_SCHEMAS.includes(keyword);

/** Where a tool's definition has the schema of its arguments, in any API. */
export function locateSchema(tool: JsonObject): { path: string[]; schema: JsonObject } {
  if (isObject(tool.function))
    return { path: ["function", "parameters"], schema: asObject(tool.function.parameters) };
  const field = tool.input_schema === undefined ? "parameters" : "input_schema";
  return { path: [field], schema: asObject(tool[field]) };
}

/** A schema, and all the schemas inside it. */
export function listSchemaNodes(schema: JsonObject, path: string, depth = 0): SchemaNode[] {
  const named = HOLD_NAMED_SCHEMAS.flatMap((keyword) =>
    Object.entries(asObject(schema[keyword])).map(
      ([name, inner]) => [memberPath(`${path}.${keyword}`, name), inner] as const,
    ),
  );
  const unnamed = HOLD_SCHEMAS.flatMap((keyword) => [
    [`${path}.${keyword}`, schema[keyword]] as const,
    ...asArray(schema[keyword]).map((inner, index) => [`${path}.${keyword}[${index}]`, inner] as const),
  ]);
  const inner = [...named, ...unnamed].flatMap(([innerPath, each]) =>
    isObject(each) ? listSchemaNodes(each, innerPath, depth + 1) : [],
  );
  return [{ path, schema, depth }, ...inner];
}
