// Openers have a bar on the left only, and closers on the right only.
import { PYTHON_WORDS } from "../scan/bare-values.js";
import { type CallScan, call, closing, name } from "../scan/calls.js";
import type { Cursor, Scan } from "../scan/cursor.js";
import { Stops } from "../scan/input.js";
import { turnFormat } from "../scan/turn.js";
import { argumentsObject, type Dialect, JSON_DIALECT } from "../scan/values.js";

const OPEN = "<|tool_call>";
const CLOSE = "<tool_call|>";
const QUOTE = '<|"|>';
const STRING_END = new Stops([QUOTE]);

/** A string has no escapes: all between two quote tokens is literal. */
function* string(cursor: Cursor): Scan<string | undefined> {
  if (yield* cursor.peek('"')) {
    cursor.slip(`a string stands in ordinary quotes, not in ${QUOTE}`);
    return yield* JSON_DIALECT.string(cursor);
  }
  if (!(yield* cursor.take(QUOTE))) return undefined;
  const text = yield* cursor.textUntil(STRING_END);
  if (!(yield* cursor.take(QUOTE))) yield* cursor.fail(QUOTE);
  return JSON.stringify(text);
}

function* key(cursor: Cursor): Scan<string | undefined> {
  const bare = (yield* cursor.run(/[^:,{}<"\n]*/y)).trimEnd();
  return bare ? JSON.stringify(bare) : yield* string(cursor);
}

// The template prints a null as Python does.
const GEMMA: Dialect = { string, key, words: PYTHON_WORDS };

function* readCall(cursor: Cursor): CallScan {
  yield* cursor.expect(OPEN);
  yield* cursor.layout();
  yield* cursor.expect("call:");
  const found = { name: yield* name(cursor), arguments: yield* argumentsObject(cursor, GEMMA) };
  yield* closing(cursor, CLOSE, [OPEN]);
  return found;
}

export const gemma4 = turnFormat({
  id: "gemma4",
  markers: ["<|channel>", "<channel|>", OPEN, CLOSE, QUOTE],
  markersInArguments: [QUOTE],
  bosToken: "<bos>",
  endTokens: ["<turn|>", "<|tool_response>"],
  thinking: { open: "<|channel>thought", close: "<channel|>", recurs: true },
  callOpeners: [OPEN],
  templates: [{ file: "google-gemma-4-31B-it.jinja", model: "google/gemma-4-31B-it" }],
  recognise: {
    template: /<\|tool_call>/,
    prompt: /<\|turn>model\n/,
    output: /<\|tool_call>|<\|channel>thought/,
  },
  readCalls: (cursor) => call(cursor, readCall(cursor)),
});
