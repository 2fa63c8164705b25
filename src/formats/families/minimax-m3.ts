// A key is the name of its own tag, and lists and objects nest as tags. One token stands before every tag.
import { MAX_NESTING } from "../../core/nesting.js";
import { type ParseContext, toolNamed } from "../format.js";
import { typed } from "../scan/bare-values.js";
import { type CallScan, callBlock, name } from "../scan/calls.js";
import { type Cursor, NestingLimit, type Scan } from "../scan/cursor.js";
import { Stops } from "../scan/input.js";
import { tagKey } from "../scan/tagged-calls.js";
import { turnFormat } from "../scan/turn.js";
import { ValueSchema } from "../scan/value-schema.js";
import { objectText } from "../scan/values.js";

const PREFIX = "]<]minimax[>[";
const OPENING_TAG = `${PREFIX}<`;
const CLOSING_TAG = `${PREFIX}</`;
const OPEN = `${OPENING_TAG}tool_call>`;
const CLOSE = `${CLOSING_TAG}tool_call>`;
const INVOKE = `${OPENING_TAG}invoke name="`;
const ITEM = `${OPENING_TAG}item>`;
const THINKING = { open: "<mm:think>", close: "</mm:think>", closesWhenUnused: true };

const KEY_END = new Stops([">", "\n", '"', PREFIX]);
const NEXT_TAG = new Stops([PREFIX]);

/** What an empty element stands for, by the first of these types that its schema allows. */
const EMPTY_VALUES = [
  ["string", '""'],
  ["array", "[]"],
  ["object", "{}"],
  ["null", "null"],
] as const;

function* take(cursor: Cursor, tag: string): Scan {
  if (!(yield* cursor.take(tag))) yield* cursor.fail(tag);
}

function* atOpeningTag(cursor: Cursor): Scan<boolean> {
  return (yield* cursor.peek(OPENING_TAG, CLOSING_TAG)) === OPENING_TAG;
}

/** Reads text up to the element's closing tag, past any other tag. */
function* restOfText(cursor: Cursor, key: string): Scan<string> {
  const close = `${CLOSING_TAG}${key}>`;
  let text = yield* cursor.textUntil(NEXT_TAG);
  for (let inner = 0; !(yield* cursor.peek(close)); inner++) {
    if (inner === 0) cursor.ambiguous(`"${key}" holds a tag`, ["tool_calls"]);
    if (!(yield* cursor.take(PREFIX))) yield* cursor.fail(close);
    text += PREFIX + (yield* cursor.textUntil(NEXT_TAG));
  }
  return text;
}

function* list(cursor: Cursor, schema: ValueSchema, depth: number): Scan<string> {
  const items: string[] = [];
  while (yield* cursor.take(ITEM)) {
    items.push(yield* body(cursor, "item", schema.item(items.length), depth + 1));
    yield* take(cursor, `${CLOSING_TAG}item>`);
    yield* cursor.whitespace();
  }
  return `[${items.join(",")}]`;
}

/** Reads elements as the members of an object. Only those of the call itself get spans of their own. */
function* object(cursor: Cursor, schema: ValueSchema, depth: number): Scan<string> {
  const members: [string, string][] = [];
  while (yield* atOpeningTag(cursor)) {
    yield* take(cursor, OPENING_TAG);
    const key = yield* tagKey(cursor, schema, ">", KEY_END);
    yield* take(cursor, ">");
    if (depth === 0) cursor.label("marker");
    members.push([key, yield* body(cursor, key, schema.property(key), depth + 1)]);
    if (depth === 0) cursor.label("argument");
    yield* take(cursor, `${CLOSING_TAG}${key}>`);
    yield* cursor.whitespace();
  }
  return objectText(members);
}

/** Reads what stands between an element's two tags, and returns it as JSON text. */
function* body(cursor: Cursor, key: string, schema: ValueSchema, depth: number): Scan<string> {
  const { offset } = cursor;
  const { types } = schema;
  const space = yield* cursor.whitespace();
  const isOnlyText = types.has("string") && !types.has("array") && !types.has("object");
  if (!isOnlyText && (yield* atOpeningTag(cursor))) {
    if (depth >= MAX_NESTING) throw new NestingLimit(offset);
    if (types.size === 0 || types.has("string"))
      cursor.ambiguous(`the tags in "${key}" may be text`, ["tool_calls"], offset);
    const mayBeList = types.has("array") || !types.has("object");
    const isList = mayBeList && (yield* cursor.peek(ITEM));
    return yield* isList ? list(cursor, schema, depth) : object(cursor, schema, depth);
  }

  const text = space + (yield* restOfText(cursor, key));
  const isEmpty = types.has("string") ? text === "" : text === space;
  if (!isEmpty) return typed(cursor, { text, offset }, schema, key);
  if (types.size !== 1)
    cursor.ambiguous(`"${key}" is empty, and may be of several types`, ["tool_calls"], offset);
  return EMPTY_VALUES.find(([type]) => types.has(type))?.[1] ?? typed(cursor, { text, offset }, schema, key);
}

function* readCall(cursor: Cursor, context: ParseContext): CallScan {
  yield* cursor.expect(INVOKE);
  const tool = yield* name(cursor);
  yield* cursor.expect('">');
  yield* cursor.layout();
  const text = yield* object(cursor, ValueSchema.ofArguments(toolNamed(context, tool)), 0);
  yield* cursor.expect(`${CLOSING_TAG}invoke>`);
  return { name: tool, arguments: text };
}

export const minimaxM3 = turnFormat({
  id: "minimax-m3",
  markers: [THINKING.open, THINKING.close, PREFIX, "<tool_call>", "</tool_call>"],
  markersInArguments: [PREFIX],
  bosToken: "]~!b[",
  endTokens: ["[e~["],
  thinking: THINKING,
  callOpeners: [OPEN],
  templates: [{ file: "MiniMax-M3.jinja", model: "MiniMaxAI/MiniMax-M3" }],
  recognise: {
    template: /\]<\]minimax\[>\[/,
    prompt: /\]~b\]ai\n(?:<\/?mm:think>)?$/,
    output: /\]<\]minimax\[>\[<|<\/?mm:think>/,
  },
  *readCalls(cursor, context) {
    yield* cursor.expect(OPEN);
    yield* callBlock(cursor, INVOKE, () => readCall(cursor, context), CLOSE);
  },
});
