import { parse, stringify } from "lossless-json";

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
export const asString = (value: unknown): string => (typeof value === "string" ? value : "");

/** A JSON value as a number, or NaN. `Number` itself throws on an object with a member named `toString`. */
export const asNumber = (value: unknown): number => (typeof value === "object" ? Number.NaN : Number(value));

/** A member by a name that came from outside, where `constructor` is a name like any other. */
export function member(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

function exactNumber(digits: string): number | bigint {
  const number = Number(digits);
  return Number.isSafeInteger(number) || !/^-?\d+$/.test(digits) ? number : BigInt(digits);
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
  // The native parser is many times faster, and exact for all but large integers.
  if (!mayHoldUnsafeInteger(text)) return JSON.parse(text);
  return parse(text, null, { parseNumber: exactNumber, onDuplicateKey: ({ newValue }) => newValue }) as Json;
}

export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

export function stringifyJson(value: unknown, indent?: number): string {
  return stringify(value, null, indent) ?? "null";
}
