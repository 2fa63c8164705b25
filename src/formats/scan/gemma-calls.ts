// Calls written as `call:NAME{key:value}`, with bare keys and a token on each side of a string.
import { type CallScan, call, closing, name } from "./calls.js";
import type { Cursor, Scan } from "./cursor.js";
import { Stops } from "./input.js";
import { PYTHON_WORDS } from "./python-literals.js";
import { argumentsObject, type Dialect, JSON_DIALECT } from "./values.js";

function gemmaDialect(close: string, quote: string): Dialect {
  const stringEnd = new Stops([quote]);
  const keyEnd = new Stops([...':,{}"\n', quote, close]);

  /** A string has no escapes: all between two quote tokens is literal. */
  function* string(cursor: Cursor): Scan<string | undefined> {
    if (yield* cursor.peek('"')) {
      cursor.slip(`a string stands in ordinary quotes, not in ${quote}`);
      return yield* JSON_DIALECT.string(cursor);
    }
    if (!(yield* cursor.take(quote))) return undefined;
    const text = yield* cursor.textUntil(stringEnd);
    if (!(yield* cursor.take(quote))) yield* cursor.fail(quote);
    return JSON.stringify(text);
  }

  function* key(cursor: Cursor): Scan<string | undefined> {
    const bare = (yield* cursor.textUntil(keyEnd)).trimEnd();
    return bare ? JSON.stringify(bare) : yield* string(cursor);
  }

  // The template prints a null as Python does.
  return { string, key, words: PYTHON_WORDS };
}

export function gemmaCall(open: string, close: string, quote: string): (cursor: Cursor) => Scan {
  const dialect = gemmaDialect(close, quote);
  function* readCall(cursor: Cursor): CallScan {
    yield* cursor.expect(open);
    yield* cursor.layout();
    yield* cursor.expect("call:");
    const found = { name: yield* name(cursor), arguments: yield* argumentsObject(cursor, dialect) };
    yield* closing(cursor, close, [open]);
    return found;
  }
  return (cursor) => call(cursor, readCall(cursor));
}
