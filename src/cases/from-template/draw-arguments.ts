// Draws arguments that fit a tool's schema, from values that parsers often get wrong.
import { createHash } from "node:crypto";
import { violation } from "../../assert/schemas.js";
import { resolveReference } from "../../formats/scan/value-schema.js";
import { asArray, asObject, isObject, type Json, type JsonObject, stringifyJson } from "../../util/json.js";

/** Deeper than this, only what a schema requires is drawn, so that a recursive one ends. */
const MAX_OPTIONAL_DEPTH = 4;
const MAX_DEPTH = 24;
const MAX_ITEMS = 50;
const MAX_PADDED_LENGTH = 2000;

const HARD_STRINGS = [
  "plain",
  "",
  " leading space",
  "trailing space ",
  "    if ready:\n\treturn 1\n",
  "\nafter a line break",
  "one\n\nthree",
  "one\r\ntwo",
  `It's "quoted" twice`,
  "C:\\new\\table \\u0041",
  "a < b && c > d &amp; <b>e</b>",
  '{"looks": ["like", "JSON"]}',
  "4071",
  "true",
  "null",
  "Grüße aus Łódź, 東京 👩‍🔧",
];
const INTEGERS = [0, 1, -1, 42, 4071, 2_147_483_648];
const FRACTIONS = [0.5, -2.25, 98.4];

/** We cannot check a format, so each gets one value that is known to have it. */
const FORMAT_SAMPLES = new Map([
  ["date", "2031-04-05"],
  ["date-time", "2031-04-05T06:07:08Z"],
  ["time", "06:07:08Z"],
  ["uuid", "3f2b8c1e-7a4d-4e6f-9b0a-1c2d3e4f5a6b"],
  ["email", "ada@example.org"],
  ["uri", "https://example.org/a?b=c&d=e"],
  ["url", "https://example.org/a?b=c&d=e"],
]);

/** Gives the same draws for the same seed, on any machine. */
export class Dice {
  #throws = 0;

  constructor(readonly seed: string) {}

  below(limit: number): number {
    return (
      createHash("sha256")
        .update(`${this.seed} ${this.#throws++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  pick<T>(values: readonly T[]): T | undefined {
    return values.length > 0 ? values[this.below(values.length)] : undefined;
  }

  shuffled<T>(values: readonly T[]): T[] {
    const ranked = values.map((value) => ({ value, rank: this.below(2 ** 32) }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ value }) => value);
  }
}

export interface Drawing {
  dice: Dice;
  root: JsonObject;
  /** The format's own markers, which a string may quote. */
  markers: readonly string[];
}

const readBound = (value: Json | undefined): number | undefined =>
  typeof value === "number" ? value : undefined;

/** The schema with one choice made wherever it offers several. */
function chooseBranch(schema: JsonObject, drawing: Drawing, depth: number): JsonObject {
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  if (depth > MAX_DEPTH) return own;
  const referred = typeof $ref === "string" ? resolveReference($ref, drawing.root) : undefined;
  const included = [referred, drawing.dice.pick(asArray(anyOf ?? oneOf)), ...asArray(allOf)].filter(isObject);
  const parts = [...included.map((part) => chooseBranch(part, drawing, depth + 1)), own];
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  return Object.assign({}, ...parts, {
    properties: Object.keys(properties).length > 0 ? properties : undefined,
    required: parts.flatMap(({ required }) => asArray(required)),
  });
}

const fitsSchema = (schema: JsonObject, value: Json): boolean =>
  violation(schema, stringifyJson(value)) === undefined;

function listStrings(schema: JsonObject, { markers }: Drawing): Json[] {
  const given = [...asArray(schema.examples), schema.default].filter((value) => typeof value === "string");
  if (typeof schema.format === "string") return [...given, FORMAT_SAMPLES.get(schema.format) ?? []].flat();
  const length = Math.min(readBound(schema.minLength) ?? 0, MAX_PADDED_LENGTH);
  const quoting = markers.map((marker) => `It begins with ${marker} here`);
  return [...given, ...[...HARD_STRINGS, ...quoting].map((text) => text.padEnd(length, "x"))];
}

function listNumbers(schema: JsonObject, type: Json): Json[] {
  const bounds = [
    schema.minimum,
    schema.maximum,
    schema.exclusiveMinimum,
    schema.exclusiveMaximum,
    schema.multipleOf,
  ];
  const nearBounds = bounds
    .flatMap((bound) => readBound(bound) ?? [])
    .flatMap((bound) => [bound - 1, bound, bound + 1]);
  const all = [...INTEGERS, ...(type === "number" ? FRACTIONS : []), ...nearBounds];
  // A larger one has no spelling on which all templates and parsers agree.
  return all.filter((number) => Math.abs(number) < 1e15);
}

function drawArray(schema: JsonObject, drawing: Drawing, depth: number): Json | undefined {
  const fixed = asArray(schema.prefixItems ?? schema.items);
  const least = readBound(schema.minItems) ?? 0;
  const wanted = fixed.length || least + (depth < MAX_OPTIONAL_DEPTH ? drawing.dice.below(3) : 0);
  const length = Math.min(wanted, readBound(schema.maxItems) ?? MAX_ITEMS, MAX_ITEMS);
  const items = Array.from({ length }, (_, index) =>
    drawValue(fixed[index] ?? schema.items, drawing, depth + 1),
  );
  return items.every((item) => item !== undefined) ? items : undefined;
}

function drawObject(schema: JsonObject, drawing: Drawing, depth: number): JsonObject | undefined {
  const { dice } = drawing;
  const members: [string, Json][] = [];
  for (const [key, property] of Object.entries(asObject(schema.properties))) {
    const isRequired = asArray(schema.required).includes(key);
    if (!isRequired && (depth >= MAX_OPTIONAL_DEPTH || dice.below(2) === 0)) continue;
    const value = drawValue(property, drawing, depth + 1);
    if (value !== undefined) members.push([key, value]);
    else if (isRequired) return undefined;
  }
  return Object.fromEntries(dice.below(3) === 0 ? dice.shuffled(members) : members);
}

function impliedType({ properties, items }: JsonObject): string {
  if (properties) return "object";
  return items ? "array" : "string";
}

/** Undefined where none of our values fits. */
function drawValue(declared: Json | undefined, drawing: Drawing, depth: number): Json | undefined {
  if (depth > MAX_DEPTH) return undefined;
  const { dice } = drawing;
  const schema = chooseBranch(asObject(declared), drawing, depth);
  if (schema.const !== undefined) return schema.const;
  if (schema.enum) return dice.pick(asArray(schema.enum));
  const type = dice.pick([schema.type ?? impliedType(schema)].flat()) ?? "string";
  if (type === "null") return null;
  if (type === "boolean") return dice.below(2) === 0;
  if (type === "array") return drawArray(schema, drawing, depth);
  if (type === "object") return drawObject(schema, drawing, depth);
  const candidates = type === "string" ? listStrings(schema, drawing) : listNumbers(schema, type);
  return dice.pick(candidates.filter((value) => fitsSchema(schema, value)));
}

/** Undefined if this draw does not fit the schema. Another may. */
export function drawArguments(drawing: Drawing): JsonObject | undefined {
  const values = drawObject(chooseBranch(drawing.root, drawing, 0), drawing, 0);
  return values && fitsSchema(drawing.root, values) ? values : undefined;
}
