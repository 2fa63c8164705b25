import { type ParseContext, toolNamed } from "../format.js";
import { bareValue, objectText, typed } from "../scan/bare-values.js";
import { type CallScan, call, closing, name } from "../scan/calls.js";
import type { Cursor } from "../scan/cursor.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";

const OPEN = "<tool_call>";
const CLOSE = "</tool_call>";
const FUNCTION = "<function=";
const FUNCTION_END = "</function>";
const PARAMETER = "<parameter=";

const readValue = bareValue({
  close: "</parameter>",
  followers: [PARAMETER, FUNCTION_END],
  onOwnLines: true,
});

function* readCall(cursor: Cursor, context: ParseContext): CallScan {
  const opened = yield* cursor.accept(OPEN);
  if (!opened) cursor.slip(`${OPEN} is missing`);
  yield* cursor.layout();
  yield* cursor.expect(FUNCTION);
  const tool = yield* name(cursor);
  yield* cursor.expect(">");
  yield* cursor.layout();
  const members: [string, string][] = [];
  while ((yield* cursor.expect(PARAMETER, FUNCTION_END)) === PARAMETER) {
    const key = yield* cursor.run(/[^>\n]*/y);
    yield* cursor.expect(">");
    members.push([key, typed(cursor, yield* readValue(cursor), toolNamed(context, tool), key)]);
  }
  yield* closing(cursor, CLOSE, [OPEN]);
  return { name: tool, arguments: objectText(members) };
}

export const qwen3Coder = turnFormat({
  id: "qwen3-coder",
  markers: ["<think>", "</think>", OPEN, CLOSE],
  endTokens: ["<|im_end|>"],
  thinking: { ...THINK_TAGS, holdsCalls: true },
  callOpeners: [OPEN],
  weakOpeners: [FUNCTION],
  template: { file: "Qwen3-Coder.jinja", model: "Qwen/Qwen3-Coder-30B-A3B-Instruct" },
  recognise: {
    template: /<tool_call>\s*(?:\\n)?<function=/,
    prompt: /<tool_call>\n<function=example_function_name>/,
    output: /<tool_call>\s*<function=/,
  },
  readCalls: (cursor, context) => call(cursor, readCall(cursor, context)),
});
