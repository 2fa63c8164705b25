// Calls written as Python: a name, and keyword arguments that are literals.

import { FIELDS } from "../../core/expectation.js";
import { type ParseContext, toolNamed } from "../format.js";
import { type CallScan, call, closing, name } from "./calls.js";
import { type Cursor, Mismatch, type Scan } from "./cursor.js";
import { PYTHON } from "./python-literals.js";
import { items, objectText, value } from "./values.js";

/** Reads `(key=value, ...)` and returns it as the text of a JSON object. */
export function* keywordArguments(cursor: Cursor): Scan<string> {
  const members: [string, string][] = [];
  function* keyword(): Scan {
    const key = (yield* cursor.run(/[^\s=,()'"[\]{}]*/y)) || (yield* cursor.fail("a keyword"));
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

export function* pythonCall(cursor: Cursor): CallScan {
  return { name: yield* name(cursor), arguments: yield* keywordArguments(cursor) };
}

/** Reads a list after its opening bracket. */
function* restOfList(cursor: Cursor, readCall: () => CallScan): Scan {
  yield* items(cursor, "]", () => call(cursor, readCall()), { trailingCommas: true });
  cursor.label("marker");
}

/** A list with no markers around it. Prose has brackets too, so it must name declared tools. */
export function* unmarkedCallList(cursor: Cursor, context: ParseContext): Scan {
  function* readDeclaredCall(): CallScan {
    const tool = yield* name(cursor);
    if (!toolNamed(context, tool)) throw new Mismatch(cursor.offset, `${tool} is not declared`);
    return { name: tool, arguments: yield* keywordArguments(cursor) };
  }
  cursor.ambiguous("a call has no markers", [...FIELDS]);
  yield* cursor.expect("[");
  if (/^\s*\]/.test(yield* cursor.ahead(16))) yield* cursor.fail("a call");
  yield* restOfList(cursor, readDeclaredCall);
}

/** A list whose opening marker has been read. */
export function* markedCallList(cursor: Cursor, close?: string): Scan {
  yield* cursor.layout();
  yield* cursor.expect("[");
  yield* restOfList(cursor, () => pythonCall(cursor));
  if (close) yield* closing(cursor, close);
}

/** A list of Python calls between two markers, which a model may forget. */
export function pythonCallList(open: string, close?: string) {
  return function* (cursor: Cursor, context: ParseContext): Scan {
    if (yield* cursor.accept(open)) return yield* markedCallList(cursor, close);
    cursor.slip(`${open} is missing`);
    yield* unmarkedCallList(cursor, context);
  };
}
