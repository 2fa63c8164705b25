// Arguments written as bare text between tags, where only the tool's schema tells a string from a number.

import { nestsTooDeep } from "../../core/nesting.js";
import type { Tool } from "../../core/request.js";
import {
  asArray,
  asObject,
  asString,
  type Json,
  type JsonObject,
  member,
  tryParseJson,
} from "../../util/json.js";
import { type Cursor, NestingLimit, type Scan } from "./cursor.js";
import { Stops } from "./input.js";

export const PYTHON_WORDS: ReadonlyMap<string, string> = new Map([
  ["True", "true"],
  ["False", "false"],
  ["None", "null"],
]);

function typeOf(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "bigint" ? "number" : typeof value;
}

/** The schema and those that it includes by local `$ref` or by combination. */
function branches(schema: Json | undefined, root: JsonObject): JsonObject[] {
  const found = new Set([asObject(schema)]);
  for (const { $ref, anyOf, oneOf, allOf } of found) {
    for (const branch of [anyOf, oneOf, allOf].flatMap(asArray)) found.add(asObject(branch));
    if (typeof $ref !== "string" || !$ref.startsWith("#")) continue;
    const steps = $ref
      .split("/")
      .slice(1)
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    found.add(steps.reduce((node, step) => asObject(member(node, step)), root));
  }
  return [...found];
}

function allowedTypes(tool: Tool | undefined, key: string): Set<string> {
  const root = tool?.parameters ?? {};
  const objects = branches(root, root);
  const named = objects.flatMap(({ properties }) => member(asObject(properties), key) ?? []);
  const schemas = named.length > 0 ? named : objects.map((object) => object.additionalProperties);
  const types = schemas
    .flatMap((schema) => branches(schema, root))
    .flatMap((schema) => [
      ...[schema.type ?? []].flat().map((type) => (type === "integer" ? "number" : asString(type))),
      ...[...asArray(schema.enum), ...(schema.const === undefined ? [] : [schema.const])].map(typeOf),
      ...(schema.properties ? ["object"] : []),
      ...(schema.items ? ["array"] : []),
    ]);
  return new Set(types);
}

export interface BareValue {
  text: string;
  offset: number;
}

function parseValue(text: string, offset: number): Json | undefined {
  // The object of arguments is one level more.
  if (nestsTooDeep(`[${text}]`)) throw new NestingLimit(offset);
  return tryParseJson(text);
}

/** Turns a bare value into JSON text of the type that the tool declares for it. */
export function typed(
  cursor: Cursor,
  { text, offset }: BareValue,
  tool: Tool | undefined,
  key: string,
): string {
  const types = allowedTypes(tool, key);
  const quoted = JSON.stringify(text);
  const json = PYTHON_WORDS.get(text.trim()) ?? text.trim();
  const parsed = types.size === 1 && types.has("string") ? undefined : parseValue(json, offset);
  if (types.size === 0) {
    if (parsed !== undefined)
      cursor.ambiguous(`no schema gives the type of "${key}"`, ["tool_calls"], offset);
    return quoted;
  }
  if (types.has("string")) {
    if (parsed === undefined || typeof parsed === "string" || !types.has(typeOf(parsed))) return quoted;
    cursor.ambiguous(`"${key}" may be text or ${typeOf(parsed)}`, ["tool_calls"], offset);
    return json;
  }
  if (parsed === undefined) cursor.slip(`"${key}" is not a valid ${[...types].join(" or ")}`, offset);
  return parsed === undefined ? quoted : json;
}

/** Turns a value into JSON text by the flag that the model wrote beside it. */
export function flagged(
  cursor: Cursor,
  { text, offset }: BareValue,
  isString: boolean,
  tool: Tool | undefined,
  key: string,
): string {
  const parsed = isString ? text : parseValue(text, offset);
  const types = allowedTypes(tool, key);
  if (parsed === undefined) cursor.slip(`"${key}" is not valid JSON`, offset);
  else if (types.size > 0 && !types.has(typeOf(parsed)))
    cursor.ambiguous(`the flag of "${key}" contradicts its schema`, ["tool_calls"], offset);
  return isString || parsed === undefined ? JSON.stringify(text) : text.trim();
}

export interface BareSyntax {
  close: string;
  /** What may follow a value. A closing tag that is followed by anything else is part of the value. */
  followers: string[];
  /** One line break at each end belongs to the tags. */
  onOwnLines?: boolean;
}

/** Makes a scanner for a value, from after its opening tag to the next tag after its closing one. */
export function bareValue({ close, followers, onOwnLines }: BareSyntax): (cursor: Cursor) => Scan<BareValue> {
  const stops = new Stops([close]);
  return function* (cursor) {
    const lineBreak = onOwnLines ? ((yield* cursor.take("\n", "\r\n")) ?? "\n") : "";
    cursor.label("marker");
    const offset = cursor.offset;
    let text = "";
    for (let inner = 0; ; inner++) {
      text += yield* cursor.textUntil(stops);
      if (!(yield* cursor.take(close))) yield* cursor.fail(close);
      const space = yield* cursor.whitespace();
      if (yield* cursor.peek(...followers)) break;
      if (inner === 0) cursor.ambiguous(`a value holds ${close}`, ["tool_calls"], offset + text.length);
      if (yield* cursor.atEnd()) yield* cursor.fail(followers.join(" or "));
      text += close + space;
    }
    // The model may have forgotten a closing tag, and this value run on over the next.
    const inside = followers.find((tag) => text.includes(tag));
    if (inside) cursor.ambiguous(`a value holds ${inside}`, ["tool_calls"], offset + text.indexOf(inside));
    if (lineBreak && text.endsWith(lineBreak)) text = text.slice(0, -lineBreak.length);
    cursor.label("argument", offset + text.length);
    cursor.label("marker");
    return { text, offset };
  };
}
