// Python's spelling of strings, booleans and null.
import { Cursor, type Scan } from "./cursor.js";
import { TextBuilder } from "./input.js";
import { type Dialect, value } from "./values.js";

export const PYTHON_WORDS: ReadonlyMap<string, string> = new Map([
  ["True", "true"],
  ["False", "false"],
  ["None", "null"],
]);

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

export const PYTHON: Dialect = { string: pythonString, words: PYTHON_WORDS, trailingCommas: true };

/** The JSON text of a Python literal, if that is all that `text` holds. */
export function pythonLiteralToJson(text: string): string | undefined {
  const cursor = new Cursor();
  cursor.push(text.trim());
  cursor.end();
  let json: string | undefined;
  function* readWhole(): Scan {
    const literal = yield* value(cursor, PYTHON);
    if (yield* cursor.atEnd()) json = literal;
  }
  cursor.attempt(readWhole()).next();
  return json;
}
