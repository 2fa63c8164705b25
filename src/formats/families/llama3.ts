import { FIELDS } from "../../core/expectation.js";
import type { ParseContext } from "../format.js";
import { type CallScan, call } from "../scan/calls.js";
import type { Cursor, Scan } from "../scan/cursor.js";
import { type CallKeys, jsonCall } from "../scan/json-calls.js";
import { keywordArguments } from "../scan/python.js";
import { turnFormat } from "../scan/turn.js";

const TAG = "<|python_tag|>";
export const LLAMA_KEYS: CallKeys = {
  name: "name",
  arguments: ["parameters", "arguments"],
  needsArguments: true,
};

/** The built-in tools have a syntax of their own: `NAME.call(key="value")`. */
function* builtInCall(cursor: Cursor): CallScan {
  const name = (yield* cursor.run(/\w*/y)) || (yield* cursor.fail("a call"));
  cursor.label("name");
  yield* cursor.expect(".call");
  return { name, arguments: yield* keywordArguments(cursor) };
}

function* readCalls(cursor: Cursor, context: ParseContext): Scan {
  const { contentStart } = cursor;
  const tagged = yield* cursor.accept(TAG);
  yield* cursor.layout();
  if (tagged && !(yield* cursor.peek("{"))) return yield* call(cursor, builtInCall(cursor));
  if (!tagged && /[{[]/.test(contentStart)) yield* cursor.fail("no call inside a JSON answer");
  if (contentStart && !tagged) cursor.ambiguous("bare JSON follows prose", [...FIELDS]);
  yield* call(cursor, jsonCall(cursor, context, LLAMA_KEYS));
  while (yield* cursor.accept(";")) {
    cursor.ambiguous("the template allows one call in a turn", [...FIELDS]);
    yield* cursor.layout();
    if (yield* cursor.peek("{")) yield* call(cursor, jsonCall(cursor, context, LLAMA_KEYS));
  }
}

export const llama3 = turnFormat({
  id: "llama3",
  markers: [TAG],
  bosToken: "<|begin_of_text|>",
  endTokens: ["<|eot_id|>", "<|eom_id|>"],
  callOpeners: [TAG, '{"name"'],
  weakOpeners: ["{", '{"name"'],
  templates: [
    { file: "meta-llama-Llama-3.1-8B-Instruct.jinja", model: "meta-llama/Llama-3.1-8B-Instruct" },
    { file: "meta-llama-Llama-3.2-3B-Instruct.jinja", model: "meta-llama/Llama-3.2-3B-Instruct" },
    { file: "meta-llama-Llama-3.3-70B-Instruct.jinja", model: "meta-llama/Llama-3.3-70B-Instruct" },
  ],
  recognise: {
    template: /^(?!.*<function=).*<\|start_header_id\|>ipython/s,
    prompt: /<\|start_header_id\|>assistant<\|end_header_id\|>\n\n$/,
    output: /<\|python_tag\|>|^\s*\{\s*"name"\s*:\s*"[^"]+"\s*,\s*"parameters"/,
  },
  readCalls,
});
