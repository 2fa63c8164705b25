// Calls written as one JSON object that holds both name and arguments.
import { isObject, tryParseJson } from "../../util/json.js";
import { type ParseContext, toolNamed } from "../format.js";
import { type CallScan, call, closing } from "./calls.js";
import { type Cursor, Mismatch, type Scan } from "./cursor.js";
import { argumentsObject, items, JSON_DIALECT, key, value } from "./values.js";

export interface CallKeys {
  name: string;
  arguments: readonly string[];
  id?: string;
  /** Without an arguments key, the object is no call. */
  needsArguments?: boolean;
}

const OPENAI_KEYS: CallKeys = { name: "name", arguments: ["arguments"], id: "id" };

function* stringValue(cursor: Cursor, what: string): Scan<string> {
  return JSON.parse((yield* JSON_DIALECT.string(cursor)) ?? (yield* cursor.fail(what)));
}

/** Arguments are an object, or a string that holds one. */
function* argumentsValue(cursor: Cursor): Scan<string> {
  if (!(yield* cursor.peek('"'))) return yield* argumentsObject(cursor);
  const start = cursor.offset;
  const text = yield* stringValue(cursor, "the arguments");
  if (!isObject(tryParseJson(text))) throw new Mismatch(start, "expected an object of arguments");
  cursor.label("argument");
  return text;
}

/** Reads the object, with its keys in any order. */
export function* jsonCall(cursor: Cursor, context: ParseContext, keys = OPENAI_KEYS): CallScan {
  const found: { name?: string; arguments?: string; id?: string } = {};
  yield* cursor.layout();
  const start = cursor.offset;
  yield* cursor.expect("{");
  yield* items(cursor, "}", function* () {
    const keyAt = cursor.offset;
    const name: string = JSON.parse((yield* key(cursor, JSON_DIALECT))[0]);
    cursor.label("marker");
    if (name === keys.name) {
      found.name = yield* stringValue(cursor, "a tool's name");
      cursor.label("name");
      cursor.surelyCall ||= toolNamed(context, found.name) !== undefined;
    } else if (keys.arguments.includes(name)) {
      cursor.surelyCall ||= found.name !== undefined;
      found.arguments = yield* argumentsValue(cursor);
    } else if (name === keys.id) found.id = (yield* value(cursor, JSON_DIALECT)).replace(/^"|"$/g, "");
    else if (name === "type") yield* stringValue(cursor, "a string");
    // Another key may be an argument out of place. Dropping it would make a call that nobody wrote.
    else throw new Mismatch(keyAt, `a call has no key "${name}"`);
  });
  if (!found.name) throw new Mismatch(start, `the call has no "${keys.name}"`);
  if (found.arguments === undefined) {
    const message = `the call has no "${keys.arguments[0]}"`;
    if (keys.needsArguments) throw new Mismatch(start, message);
    cursor.slip(message, start);
  }
  return { name: found.name, arguments: found.arguments ?? "{}", id: found.id };
}

/** One object between two markers. */
export function wrappedJsonCall(open: string, close: string, keys = OPENAI_KEYS) {
  function* read(cursor: Cursor, context: ParseContext): CallScan {
    yield* cursor.expect(open);
    const found = yield* jsonCall(cursor, context, keys);
    yield* closing(cursor, close, [open]);
    return found;
  }
  return (cursor: Cursor, context: ParseContext): Scan => call(cursor, read(cursor, context));
}

/** One of the openers, a JSON array of calls, and perhaps a closing marker. */
export function jsonCallList(openers: string[], close?: string, keys = OPENAI_KEYS) {
  return function* (cursor: Cursor, context: ParseContext): Scan {
    yield* cursor.expect(...openers);
    yield* cursor.layout();
    yield* cursor.expect("[");
    yield* items(cursor, "]", () => call(cursor, jsonCall(cursor, context, keys)));
    cursor.label("marker");
    if (close) yield* closing(cursor, close);
  };
}
