// Calls written as Python: a name, and keyword arguments that are literals.

import { FIELDS } from "../../core/expectation.js";
import { type ParseContext, toolNamed } from "../format.js";
import { PYTHON_WORDS } from "./bare-values.js";
import { type CallScan, call, closing, name } from "./calls.js";
import { type Cursor, Mismatch, type Scan } from "./cursor.js";
import { TextBuilder } from "./input.js";
import { type Dialect, items, objectText, value } from "./values.js";

const ESCAPES = new Map(
  Object.entries({
    "\n": "",
    "\\": "\\",
    "'": "'",
    '"': '"',
    a: "\x07",
    b: "\b",
    f: "\f",
    n: "\n",
    r: "\r",
    t: "\t",
    v: "\v",
  }),
);
const NUMERIC_ESCAPE = /^(?:x(\p{AHex}{2})|u(\p{AHex}{4})|U(00(?:0\p{AHex}|10)\p{AHex}{4})|([0-7]{1,3}))/u;

/** Reads what follows a backslash. As in Python, an unknown escape keeps its backslash. */
function* escaped(cursor: Cursor): Scan<string> {
  const next = yield* cursor.ahead(1);
  const simple = ESCAPES.get(next);
  if (simple !== undefined) {
    yield* cursor.take(next);
    return simple;
  }
  const [written, byte, short, long, octal] = NUMERIC_ESCAPE.exec(yield* cursor.ahead(9)) ?? [];
  if (written === undefined) return "\\";
  yield* cursor.take(written);
  return String.fromCodePoint(
    octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? short ?? long ?? "", 16),
  );
}

function* pythonString(cursor: Cursor): Scan<string | undefined> {
  const quote = yield* cursor.take("'", '"', "'''", '"""');
  if (!quote) return undefined;
  const text = new TextBuilder();
  let remarked = false;
  for (;;) {
    text.add(yield* cursor.run(/[^'"\\]*/y));
    const next: string =
      (yield* cursor.take(quote, "'", '"', "\\")) ?? (yield* cursor.fail("the string's closing quote"));
    if (next !== quote) {
      text.add(next === "\\" ? yield* escaped(cursor) : next);
      continue;
    }
    // Templates put quotes around a value without escaping it. A quote that nothing could follow is text.
    if (/^\s*(?:[,:)\]}]|$)/.test(yield* cursor.ahead(16))) return JSON.stringify(String(text));
    if (!remarked) cursor.slip("a quote inside a string is not escaped", cursor.offset - quote.length);
    remarked = true;
    text.add(quote);
  }
}

const PYTHON: Dialect = { string: pythonString, words: PYTHON_WORDS, trailingCommas: true };

/** Reads `(key=value, ...)` and returns it as the text of a JSON object. */
export function* keywordArguments(cursor: Cursor): Scan<string> {
  const members: [string, string][] = [];
  function* keyword(): Scan {
    const key = (yield* cursor.run(/[^\s=,()'"[\]{}<>]*/y)) || (yield* cursor.fail("a keyword"));
    yield* cursor.layout();
    yield* cursor.expect("=");
    yield* cursor.layout();
    members.push([key, yield* value(cursor, PYTHON)]);
    cursor.label("argument");
  }
  yield* cursor.expect("(");
  yield* items(cursor, ")", keyword, { trailingCommas: true });
  return objectText(members);
}

/** A list of Python calls between two markers. Without the markers, it must name declared tools. */
export function pythonCallList(open: string, close?: string) {
  return function* (cursor: Cursor, context: ParseContext): Scan {
    const start = cursor.offset;
    const marked = yield* cursor.accept(open);
    function* readCall(): CallScan {
      const tool = yield* name(cursor);
      if (!marked && !toolNamed(context, tool)) throw new Mismatch(cursor.offset, `${tool} is not declared`);
      return { name: tool, arguments: yield* keywordArguments(cursor) };
    }
    yield* cursor.layout();
    yield* cursor.expect("[");
    if (!marked) {
      if (/^\s*\]/.test(yield* cursor.ahead(16))) yield* cursor.fail("a call");
      cursor.slip(`${open} is missing`, start);
      cursor.ambiguous("a call has no markers", [...FIELDS], start);
    }
    yield* items(cursor, "]", () => call(cursor, readCall()), { trailingCommas: true });
    cursor.label("marker");
    if (marked && close) yield* closing(cursor, close);
  };
}
