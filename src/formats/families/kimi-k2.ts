import { type CallScan, call, callBlock, closing, NAME } from "../scan/calls.js";
import { type Cursor, Mismatch } from "../scan/cursor.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";
import { argumentsObject } from "../scan/values.js";

const SECTION_BEGIN = "<|tool_calls_section_begin|>";
const SECTION_END = "<|tool_calls_section_end|>";
const CALL_BEGIN = "<|tool_call_begin|>";
const ARGUMENTS = "<|tool_call_argument_begin|>";
const CALL_END = "<|tool_call_end|>";

/** The id is all of `functions.NAME:N`. The name lies between the prefix and the last colon. */
function* readCall(cursor: Cursor): CallScan {
  yield* cursor.expect(CALL_BEGIN);
  yield* cursor.layout();
  const start = cursor.offset;
  const id = yield* cursor.run(NAME);
  yield* cursor.whitespace();
  if (!(yield* cursor.peek(ARGUMENTS))) yield* cursor.fail(ARGUMENTS);
  const [, prefix = "", name] = /^(functions\.)?(.+):\d+$/.exec(id) ?? [];
  if (!name) throw new Mismatch(start, "expected an id of the form functions.NAME:N");
  if (!prefix) cursor.slip('the id lacks "functions."', start);
  cursor.label("marker", start + prefix.length);
  cursor.label("name", start + prefix.length + name.length);
  yield* cursor.expect(ARGUMENTS);
  const text = yield* argumentsObject(cursor);
  yield* closing(cursor, CALL_END, [CALL_BEGIN, SECTION_END]);
  return { id, name, arguments: text };
}

export const kimiK2 = turnFormat({
  id: "kimi-k2",
  markers: ["<think>", "</think>", SECTION_BEGIN, SECTION_END, CALL_BEGIN, ARGUMENTS, CALL_END],
  bosToken: "[BOS]",
  endTokens: ["<|im_end|>"],
  thinking: { ...THINK_TAGS, holdsCalls: true },
  callOpeners: [SECTION_BEGIN, CALL_BEGIN],
  templates: [
    { file: "Kimi-K2-Thinking.jinja", model: "moonshotai/Kimi-K2-Thinking" },
    { file: "Kimi-K2-Instruct.jinja", model: "moonshotai/Kimi-K2-Instruct" },
  ],
  recognise: {
    template: /<\|tool_calls_section_begin\|>/,
    prompt: /<\|im_assistant\|>assistant<\|im_middle\|>\s*$/,
    output: /<\|tool_call(?:s_section)?_begin\|>/,
  },
  *readCalls(cursor) {
    if (yield* cursor.accept(SECTION_BEGIN))
      return yield* callBlock(cursor, CALL_BEGIN, () => readCall(cursor), SECTION_END);
    cursor.slip(`${SECTION_BEGIN} is missing`);
    yield* call(cursor, readCall(cursor));
    yield* cursor.layout();
    yield* cursor.accept(SECTION_END);
  },
});
