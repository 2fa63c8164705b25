// Calls whose syntax is given as patterns: fixed text with placeholders, in which whitespace may vary.
import { z } from "zod";
import { MARKER } from "../../oracle/markers.js";
import { type ParseContext, toolNamed } from "../format.js";
import { bareValue, flagged, typed } from "./bare-values.js";
import { type CallScan, call } from "./calls.js";
import type { Cursor, Scan } from "./cursor.js";
import { jsonCall } from "./json-calls.js";
import { keywordArguments } from "./python.js";
import { ValueSchema } from "./value-schema.js";
import { argumentsObject, objectText } from "./values.js";

export const marker = z.string().min(1);
export const keys = z
  .strictObject({ name: marker, arguments: marker, id: marker.optional() })
  .default({ name: "name", arguments: "arguments", id: "id" });

const pattern = z.string();
const openingPattern = pattern.refine((text) => leadingText(text) !== "", "it must begin with fixed text");

const taggedParameter = z.strictObject({
  open: openingPattern,
  afterKey: marker,
  /** Where a value that is no string has another text after its key. */
  afterKeyOfOthers: marker.optional(),
  close: marker,
  valuesOnOwnLines: z.boolean().optional(),
});

/** A block is `open`, a call and `end`, then `separator`, a call and `end` for each further call, then `close`. */
export const callPatterns = z.strictObject({
  open: openingPattern,
  body: z.discriminatedUnion("shape", [
    z.strictObject({ shape: z.literal("json"), keys }),
    z.strictObject({ shape: z.literal("name-json"), afterName: pattern }),
    z.strictObject({ shape: z.literal("python") }),
    z.strictObject({ shape: z.literal("tags"), afterName: pattern, parameter: taggedParameter }),
  ]),
  end: pattern.default(""),
  separator: pattern.optional(),
  close: pattern.default(""),
});

export type CallPatterns = z.output<typeof callPatterns>;
export type CallBody = CallPatterns["body"];

const PLACEHOLDERS = ["$ID", "$INDEX", "$NAME", "$KEY"];
const PARTS = new RegExp(String.raw`\s+|(${MARKER}|\$(?:ID|INDEX|NAME|KEY)|[[\]{},])`);
const WORD = /[\p{L}\p{N}_./-]*/uy;

/** Whitespace may stand between any two of these. */
export const splitPattern = (pattern: string): string[] => pattern.split(PARTS).filter(Boolean);

/** The text by which the start of a pattern is known. */
export function leadingText(pattern: string): string {
  const [first] = new RegExp(`^(?:${MARKER})`).exec(pattern.trimStart()) ?? [];
  return (first ?? pattern.trimStart()).split(/\s|\$(?:ID|INDEX|NAME|KEY)/)[0] ?? "";
}

/** Returns the call's id, if the pattern holds one. */
function* readPattern(cursor: Cursor, pattern: string): Scan<string | undefined> {
  let id: string | undefined;
  // A placeholder may stand inside a tag, which is then no marker of its own.
  for (const part of pattern.split(/(\$(?:ID|INDEX|NAME|KEY))/).flatMap(splitPattern)) {
    yield* cursor.layout();
    if (!PLACEHOLDERS.includes(part)) yield* cursor.expect(part);
    else {
      const word = yield* cursor.run(part === "$INDEX" ? /\d*/y : WORD);
      if (part === "$ID") id = word;
      cursor.label("marker");
    }
  }
  return id;
}

function* readName(cursor: Cursor, context: ParseContext): Scan<string> {
  yield* cursor.layout();
  const name = (yield* cursor.run(WORD)) || (yield* cursor.fail("a tool's name"));
  cursor.label("name");
  cursor.surelyCall ||= toolNamed(context, name) !== undefined;
  return name;
}

function* readTaggedArguments(
  cursor: Cursor,
  schema: ValueSchema,
  { open, afterKey, afterKeyOfOthers, close, valuesOnOwnLines }: z.output<typeof taggedParameter>,
  callEnd: string,
): Scan<string> {
  const followers = [leadingText(open), leadingText(callEnd)];
  const readValue = bareValue({ close, followers, onOwnLines: valuesOnOwnLines });
  const members: [string, string][] = [];
  yield* cursor.layout();
  while (yield* cursor.peek(leadingText(open))) {
    yield* readPattern(cursor, open);
    yield* cursor.layout();
    const key = (yield* cursor.run(WORD)) || (yield* cursor.fail("a parameter's name"));
    if (afterKeyOfOthers === undefined) {
      yield* readPattern(cursor, afterKey);
      members.push([key, typed(cursor, yield* readValue(cursor), schema.property(key), key)]);
    } else {
      const isString = (yield* cursor.expect(afterKey, afterKeyOfOthers)) === afterKey;
      members.push([key, flagged(cursor, yield* readValue(cursor), isString, schema.property(key), key)]);
    }
  }
  return objectText(members);
}

function* readBody(cursor: Cursor, context: ParseContext, { body, end, close }: CallPatterns): CallScan {
  if (body.shape === "json")
    return yield* jsonCall(cursor, context, { ...body.keys, arguments: [body.keys.arguments] });
  const name = yield* readName(cursor, context);
  if (body.shape === "python") return { name, arguments: yield* keywordArguments(cursor) };
  const id = yield* readPattern(cursor, body.afterName);
  if (body.shape === "name-json") return { name, id, arguments: yield* argumentsObject(cursor) };
  const schema = ValueSchema.ofArguments(toolNamed(context, name));
  return { name, id, arguments: yield* readTaggedArguments(cursor, schema, body.parameter, end + close) };
}

export function patternedCalls(patterns: CallPatterns): (cursor: Cursor, context: ParseContext) => Scan {
  const { open, end, separator, close } = patterns;
  function* readCall(cursor: Cursor, context: ParseContext, before: string): CallScan {
    const id = yield* readPattern(cursor, before);
    const found = yield* readBody(cursor, context, patterns);
    yield* readPattern(cursor, end);
    return { ...found, id: found.id ?? id };
  }
  function* anotherFollows(cursor: Cursor): Scan<boolean> {
    yield* cursor.layout();
    if (separator === undefined || (yield* cursor.atEnd())) return false;
    const [next] = splitPattern(leadingText(separator));
    if (next !== undefined) return Boolean(yield* cursor.peek(next));
    return !close.trim() || !(yield* cursor.peek(leadingText(close)));
  }
  return function* (cursor, context) {
    yield* call(cursor, readCall(cursor, context, open));
    while (yield* anotherFollows(cursor)) yield* call(cursor, readCall(cursor, context, separator ?? ""));
    yield* readPattern(cursor, close);
  };
}
