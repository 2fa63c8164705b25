// Arguments written as bare text between tags, where only the tool's schema tells a string from a number.

import { nestsTooDeep } from "../../core/nesting.js";
import { type Json, tryParseJson } from "../../util/json.js";
import { type Cursor, NestingLimit, type Scan } from "./cursor.js";
import { Stops } from "./input.js";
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

/** Turns a bare value into JSON text of the type that its schema declares. */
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

export interface BareSyntax {
  close: string;
  /** What may follow a value. A closing tag that is followed by anything else is part of the value. */
  followers: string[];
  /** Tags that follow a value only where the model left one of `followers` out. */
  laterTags?: string[];
  /** One line break at each end belongs to the tags. */
  onOwnLines?: boolean;
}

/** Reads a value's text with `scan`, and gives it a span that leaves out the line breaks of its tags. */
export function* labelledValue(cursor: Cursor, scan: Scan<string>, onOwnLines?: boolean): Scan<BareValue> {
  const lineBreak = onOwnLines ? ((yield* cursor.take("\n", "\r\n")) ?? "\n") : "";
  cursor.label("marker");
  const { offset } = cursor;
  let text = yield* scan;
  if (lineBreak && text.endsWith(lineBreak)) text = text.slice(0, -lineBreak.length);
  cursor.label("argument", offset + text.length);
  cursor.label("marker");
  return { text, offset };
}

/** Makes a scanner for a value, from after its opening tag to the next tag after its closing one. */
export function bareValue(syntax: BareSyntax): (cursor: Cursor) => Scan<BareValue> {
  const { close, followers, laterTags = [], onOwnLines } = syntax;
  const stops = new Stops([close]);

  function* valueHasEnded(cursor: Cursor): Scan<boolean> {
    if (yield* cursor.peek(...followers, ...laterTags)) return true;
    for (const tag of followers) if (yield* cursor.endsWithin(tag)) return true;
    return false;
  }

  function* readText(cursor: Cursor): Scan<string> {
    const { offset } = cursor;
    let text = "";
    for (let inner = 0; ; inner++) {
      text += yield* cursor.textUntil(stops);
      if (!(yield* cursor.take(close))) yield* cursor.fail(close);
      const space = yield* cursor.whitespace();
      if (yield* valueHasEnded(cursor)) break;
      if (inner === 0) cursor.ambiguous(`a value holds ${close}`, ["tool_calls"], offset + text.length);
      text += close + space;
    }
    // The model may have forgotten a closing tag, and this value run on over the next.
    const inside = followers.find((tag) => text.includes(tag));
    if (inside) cursor.ambiguous(`a value holds ${inside}`, ["tool_calls"], offset + text.indexOf(inside));
    return text;
  }

  return (cursor) => labelledValue(cursor, readText(cursor), onOwnLines);
}
