// The tags of Qwen3-Coder, but a value stands on the line of its tags.

import { tryParseJson } from "../../util/json.js";
import type { ParseContext } from "../format.js";
import { type BareValue, typed } from "../scan/bare-values.js";
import { type CallScan, call, closing } from "../scan/calls.js";
import type { Cursor } from "../scan/cursor.js";
import { pythonLiteralToJson } from "../scan/python-literals.js";
import { taggedCall } from "../scan/tagged-calls.js";
import { turnFormat } from "../scan/turn.js";
import type { ValueSchema } from "../scan/value-schema.js";

const OPEN = "<seed:tool_call>";
const CLOSE = "</seed:tool_call>";
const THINKING = { open: "<seed:think>", close: "</seed:think>" };

function toJson(cursor: Cursor, value: BareValue, schema: ValueSchema, key: string): string {
  const { text, offset } = value;
  const { types } = schema;
  // A parser that is shared with Qwen3-Coder takes such a line break for layout.
  const mayBeText = types.size === 0 || types.has("string");
  if (mayBeText && (text.startsWith("\n") || text.endsWith("\n")))
    cursor.ambiguous(`"${key}" has a line break at one end`, ["tool_calls"], offset);

  // The template prints lists and objects as Python does, while servers may ask for JSON.
  const mayBePython = !mayBeText && /^\s*[[{]/.test(text) && tryParseJson(text) === undefined;
  const literal = mayBePython ? pythonLiteralToJson(text) : undefined;
  if (literal !== undefined) cursor.ambiguous(`"${key}" is a Python literal`, ["tool_calls"], offset);
  return typed(cursor, { text: literal ?? text, offset }, schema, key);
}

const readFunction = taggedCall({
  call: ["<function=", ">", "</function>"],
  parameter: ["<parameter=", "</parameter>"],
  afterKey: [">"],
  outerClose: CLOSE,
  toJson,
});

function* readCall(cursor: Cursor, context: ParseContext): CallScan {
  yield* cursor.expect(OPEN);
  yield* cursor.layout();
  const found = yield* readFunction(cursor, context);
  yield* closing(cursor, CLOSE, [OPEN]);
  return found;
}

export const seedOss = turnFormat({
  id: "seed-oss",
  markers: [THINKING.open, THINKING.close, OPEN, CLOSE],
  bosToken: "<seed:bos>",
  endTokens: ["<seed:eos>"],
  thinking: THINKING,
  callOpeners: [OPEN],
  callCloser: CLOSE,
  templates: [{ file: "ByteDance-Seed-OSS.jinja", model: "ByteDance-Seed/Seed-OSS-36B-Instruct" }],
  recognise: {
    template: /<seed:tool_call>/,
    prompt: /<seed:bos>assistant\n/,
    output: /<seed:(?:think|tool_call)>/,
  },
  readCalls: (cursor, context) => call(cursor, readCall(cursor, context)),
});
