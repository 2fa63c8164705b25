import { unlessItThrows } from "./errors.js";
import { parseExactly } from "./json-spelling.js";
import { writeJson } from "./json-writer.js";

/** A JSON value. Integers beyond 2^53 are bigints, so that no digit is lost. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** For walking JSON of unknown shape: whatever is not of the wanted type reads as empty. */
export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const asArray = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const objectsIn = (list: Json | undefined): JsonObject[] => asArray(list).map(asObject);
export const asString = (value: unknown): string => (typeof value === "string" ? value : "");

/** A JSON value as a number, or NaN. `Number` itself throws on an object with a member named `toString`. */
export const asNumber = (value: unknown): number => (typeof value === "object" ? Number.NaN : Number(value));

/** A member by a name that came from outside, where `constructor` is a name like any other. */
export function member(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Spelt out, since the engine then skips through text where `\d{16}` looks at every character. */
const SIXTEEN_DIGITS = new RegExp("\\d".repeat(16));

/** Agents' schemas often name the largest safe integer, which has 16 digits too. */
function mayHoldUnsafeInteger(text: string): boolean {
  if (!SIXTEEN_DIGITS.test(text)) return false;
  for (const [, digits] of text.matchAll(/(?:^|[\s,:[-])(\d{16,17})/g))
    if (!Number.isSafeInteger(Number(digits))) return true;
  return false;
}

export function parseJson(text: string): Json {
  // The native parser alone is faster, and exact for all but large integers.
  return mayHoldUnsafeInteger(text)
    ? (parseExactly(text, { keepsSpelling: false }) as Json)
    : JSON.parse(text);
}

/**
 * For JSON that is changed and passed on. `stringifyJson` then writes `1.0`, long decimals and the order of numeric
 * keys as they stood. A copy made by a spread keeps that, and one made from `Object.entries` does not.
 */
export const parseAsWritten = (text: string): Json => parseExactly(text, { keepsSpelling: true }) as Json;

export const tryParseJson = (text: string): Json | undefined => unlessItThrows(() => parseJson(text));
export const tryParseAsWritten = (text: string): Json | undefined =>
  unlessItThrows(() => parseAsWritten(text));

export function stringifyJson(value: unknown, indent = 0): string {
  const pieces: string[] = [];
  writeJson(value, indent, (piece) => pieces.push(piece));
  return pieces.join("");
}
