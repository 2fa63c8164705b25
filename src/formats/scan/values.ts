// Values with brackets: JSON, and the literal syntaxes that differ from it only in their strings and words.
import { MAX_NESTING } from "../../core/nesting.js";
import { type Cursor, Mismatch, NestingLimit, type Scan } from "./cursor.js";
import { TextBuilder } from "./input.js";

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

export interface Dialect {
  /** Reads a string, if one is next, and returns it as JSON text. */
  string(cursor: Cursor): Scan<string | undefined>;
  /** Reads an object's key and returns it as JSON text. Without this, keys are strings. */
  key?(cursor: Cursor): Scan<string | undefined>;
  /** Words beside numbers, `true`, `false` and `null`, with their JSON spelling. */
  words?: ReadonlyMap<string, string>;
  trailingCommas?: boolean;
}

function* jsonString(cursor: Cursor): Scan<string | undefined> {
  if (!(yield* cursor.take('"'))) return undefined;
  const text = new TextBuilder();
  for (;;) {
    // biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids exactly these in a string
    text.add(yield* cursor.run(/[^"\\\x00-\x1f]*/y));
    if (yield* cursor.take('"')) return `"${text}"`;
    const start = yield* cursor.ahead(2);
    if (!start.startsWith("\\")) return yield* cursor.fail("the string's closing quote");
    const sequence = start === "\\u" ? yield* cursor.ahead(6) : start;
    if (!/^\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})$/.test(sequence)) return yield* cursor.fail("a JSON escape");
    yield* cursor.take(sequence);
    text.add(sequence);
  }
}

export const JSON_DIALECT: Dialect = { string: jsonString };

/** Reads comma-separated items after an opening bracket, through `close`. `sink` gets what lies between. */
export function* items(
  cursor: Cursor,
  close: string,
  item: () => Scan,
  { trailingCommas = false, sink = (_text: string): void => {} } = {},
): Scan {
  sink(yield* cursor.whitespace());
  if (yield* cursor.take(close)) return;
  for (;;) {
    yield* item();
    sink(yield* cursor.whitespace());
    if (yield* cursor.take(close)) return;
    if (!(yield* cursor.take(","))) yield* cursor.fail(`a comma or ${close}`);
    const space = yield* cursor.whitespace();
    if (trailingCommas && (yield* cursor.take(close))) return;
    sink(`,${space}`);
  }
}

/** Reads a key through its colon. Returns the key as JSON text, and the rest as written. */
export function* key(cursor: Cursor, dialect: Dialect): Scan<[key: string, colon: string]> {
  const name = (yield* (dialect.key ?? dialect.string)(cursor)) ?? (yield* cursor.fail("a key"));
  const space = yield* cursor.whitespace();
  if (!(yield* cursor.take(":"))) yield* cursor.fail("a colon");
  return [name, `${space}:${yield* cursor.whitespace()}`];
}

function* word(cursor: Cursor, dialect: Dialect): Scan<string> {
  const start = cursor.offset;
  const written = yield* cursor.run(/[\w.+-]*/y);
  const text = dialect.words?.get(written) ?? written;
  if (NUMBER.test(text) || ["true", "false", "null"].includes(text)) return text;
  if (yield* cursor.atEnd()) yield* cursor.fail("the end of a value");
  throw new Mismatch(start, "expected a value");
}

/** Reads one value, strictly, and returns it as JSON text. JSON comes back exactly as written. */
export function* value(cursor: Cursor, dialect: Dialect, depth = 0): Scan<string> {
  const open = yield* cursor.take("{", "[");
  if (!open) return (yield* dialect.string(cursor)) ?? (yield* word(cursor, dialect));
  if (depth >= MAX_NESTING) throw new NestingLimit(cursor.offset);
  const close = open === "{" ? "}" : "]";
  const text = new TextBuilder();
  function* item(): Scan {
    if (open === "{") text.add((yield* key(cursor, dialect)).join(""));
    text.add(yield* value(cursor, dialect, depth + 1));
  }
  yield* items(cursor, close, item, {
    trailingCommas: dialect.trailingCommas,
    sink: (part) => text.add(part),
  });
  return `${open}${text}${close}`;
}

/** Reads the object that holds a call's arguments. */
export function* argumentsObject(cursor: Cursor, dialect = JSON_DIALECT): Scan<string> {
  yield* cursor.layout();
  if (!(yield* cursor.peek("{"))) yield* cursor.fail("an object of arguments");
  const text = yield* value(cursor, dialect);
  cursor.label("argument");
  return text;
}

/** Joins keys and values, each value already JSON text, into the text of an object. */
export function objectText(members: [key: string, json: string][]): string {
  return `{${members.map(([key, json]) => `${JSON.stringify(key)}:${json}`).join(",")}}`;
}
