// Arguments written as bare text between tags, where only the tool's schema tells a string from a number.

import { nestsTooDeep } from "../../core/nesting.js";
import { type Json, tryParseJson } from "../../util/json.js";
import { type Cursor, NestingLimit } from "./cursor.js";
import { PYTHON_WORDS } from "./python-literals.js";
import { typeOf, type ValueSchema } from "./value-schema.js";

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
  { types }: ValueSchema,
  key: string,
): string {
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
  { types }: ValueSchema,
  key: string,
): string {
  const parsed = isString ? text : parseValue(text, offset);
  if (parsed === undefined) cursor.slip(`"${key}" is not valid JSON`, offset);
  else if (types.size > 0 && !types.has(typeOf(parsed)))
    cursor.ambiguous(`the flag of "${key}" contradicts its schema`, ["tool_calls"], offset);
  return isString || parsed === undefined ? JSON.stringify(text) : text.trim();
}
