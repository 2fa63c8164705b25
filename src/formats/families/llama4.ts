// Llama 4 writes a list of Python calls or Llama 3's JSON, as its prompt asks, with or without two markers.
import { FIELDS } from "../../core/expectation.js";
import type { ParseContext } from "../format.js";
import { call, closing } from "../scan/calls.js";
import type { Cursor, Scan } from "../scan/cursor.js";
import { Stops } from "../scan/input.js";
import { jsonCall } from "../scan/json-calls.js";
import { markedCallList, unmarkedCallList } from "../scan/python.js";
import { turnFormat } from "../scan/turn.js";
import { LLAMA_KEYS } from "./llama3.js";

export const PYTHON_START = "<|python_start|>";
export const PYTHON_END = "<|python_end|>";
const TEXT_END = new Stops([PYTHON_END]);

/** The template writes one object straight after another. */
function* jsonCalls(cursor: Cursor, context: ParseContext): Scan {
  while (yield* cursor.peek("{")) {
    yield* call(cursor, jsonCall(cursor, context, LLAMA_KEYS));
    yield* cursor.layout();
    if (yield* cursor.accept(";")) yield* cursor.layout();
  }
}

/** The template puts a turn's content between the markers, and its calls after them. */
function* textThenJsonCalls(cursor: Cursor, context: ParseContext): Scan {
  if (!(yield* cursor.peek(PYTHON_END))) cursor.ambiguous(`text follows ${PYTHON_START}`, [...FIELDS]);
  cursor.say("content", yield* cursor.textUntil(TEXT_END));
  yield* cursor.expect(PYTHON_END);
  yield* cursor.layout();
  yield* jsonCalls(cursor, context);
}

function* markedCalls(cursor: Cursor, context: ParseContext): Scan {
  yield* cursor.layout();
  if (yield* cursor.peek("[")) return yield* markedCallList(cursor, PYTHON_END);
  if (!(yield* cursor.peek("{"))) return yield* textThenJsonCalls(cursor, context);
  yield* jsonCalls(cursor, context);
  yield* closing(cursor, PYTHON_END);
}

function* readCalls(cursor: Cursor, context: ParseContext): Scan {
  if (yield* cursor.accept(PYTHON_START)) return yield* markedCalls(cursor, context);
  if (/[{[]/.test(cursor.contentStart)) yield* cursor.fail("no call inside a JSON answer");
  if (yield* cursor.peek("[")) return yield* unmarkedCallList(cursor, context);
  if (cursor.contentStart) cursor.ambiguous("bare JSON follows prose", [...FIELDS]);
  yield* jsonCalls(cursor, context);
}

export const llama4 = turnFormat({
  id: "llama4",
  markers: [PYTHON_START, PYTHON_END],
  bosToken: "<|begin_of_text|>",
  endTokens: ["<|eot|>", "<|eom|>"],
  callOpeners: [PYTHON_START, '{"name"'],
  weakOpeners: ["[", "{", '{"name"'],
  templates: [
    {
      file: "meta-llama-Llama-4-Scout-17B-16E-Instruct.jinja",
      model: "meta-llama/Llama-4-Scout-17B-16E-Instruct",
    },
  ],
  recognise: {
    template: /<\|header_start\|>ipython/,
    prompt: /<\|header_start\|>assistant<\|header_end\|>\n\n$/,
    output: /<\|python_start\|>/,
  },
  readCalls,
});
