// Short ways to write a profile's tools.
import { type JsonObject, stringifyJson } from "../../util/json.js";
import { prose } from "./prose.js";

export const TEXT = { type: "string" };
export const FILLED = { ...TEXT, minLength: 1 };
export const POSITIVE = { type: "integer", minimum: 1 };
export const NUMBER = { type: "number" };
export const FLAG = { type: "boolean" };
/** Schema libraries write the bounds of a safe integer into every integer. */
export const INTEGER = {
  type: "integer",
  minimum: Number.MIN_SAFE_INTEGER,
  maximum: Number.MAX_SAFE_INTEGER,
};

export const DRAFT_2020 = { $schema: "https://json-schema.org/draft/2020-12/schema" };
export const CLOSED = { additionalProperties: false };

export const oneOf = (...values: string[]): JsonObject => ({ type: "string", enum: values });
export const upTo = (maxLength: number): JsonObject => ({ type: "string", maxLength });
export const listOf = (items: JsonObject): JsonObject => ({ type: "array", items });

/** A key that ends in `!` is required. Each property gets a description. */
export function object(properties: Record<string, JsonObject>, keywords: JsonObject = {}): JsonObject {
  const toName = (key: string): string => key.replace(/!$/, "");
  const described = Object.entries(properties).map(([key, schema]) => [
    toName(key),
    { description: `The value to use as ${toName(key)}.`, ...schema },
  ]);
  const required = Object.keys(properties)
    .filter((key) => key.endsWith("!"))
    .map(toName);
  return {
    type: "object",
    properties: Object.fromEntries(described),
    ...(required.length > 0 && { required }),
    ...keywords,
  };
}

/** `size` is the length of the agent's own definition, as JSON. */
export type ToolSpec = [name: string, purpose: string, size: number, parameters: Record<string, JsonObject>];

export interface Definition extends JsonObject {
  name: string;
  description: string;
  parameters: JsonObject;
}

/** `keywords` are those that the agent puts at the top of every schema. */
export function define([name, purpose, size, properties]: ToolSpec, keywords: JsonObject = {}): Definition {
  const parameters = object(properties, keywords);
  const room = size - stringifyJson({ name, description: "", parameters }).length;
  return { name, description: prose(name, purpose, room), parameters };
}
