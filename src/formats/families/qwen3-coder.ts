import type { ParseContext } from "../format.js";
import { type CallScan, call, closing } from "../scan/calls.js";
import type { Cursor } from "../scan/cursor.js";
import { taggedCall } from "../scan/tagged-calls.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";

const OPEN = "<tool_call>";
const CLOSE = "</tool_call>";

const readFunction = taggedCall({
  call: ["<function=", ">", "</function>"],
  parameter: ["<parameter=", "</parameter>"],
  afterKey: [">"],
  onOwnLines: true,
  outerClose: CLOSE,
});

function* readCall(cursor: Cursor, context: ParseContext): CallScan {
  if (!(yield* cursor.accept(OPEN))) cursor.slip(`${OPEN} is missing`);
  yield* cursor.layout();
  const found = yield* readFunction(cursor, context);
  yield* closing(cursor, CLOSE, [OPEN]);
  return found;
}

export const qwen3Coder = turnFormat({
  id: "qwen3-coder",
  markers: ["<think>", "</think>", OPEN, CLOSE],
  endTokens: ["<|im_end|>"],
  thinking: { ...THINK_TAGS, holdsCalls: true },
  callOpeners: [OPEN, "<function="],
  callCloser: CLOSE,
  weakOpeners: ["<function="],
  templates: [
    { file: "Qwen3-Coder.jinja", model: "Qwen/Qwen3-Coder-30B-A3B-Instruct" },
    { file: "Qwen3.5-4B.jinja", model: "Qwen/Qwen3.5-4B" },
    {
      file: "NVIDIA-Nemotron-3-Nano-30B-A3B-BF16.jinja",
      model: "nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16",
    },
  ],
  recognise: {
    template: /^(?=.*<tool_call>).*<function=/s,
    prompt: /<tool_call>\n<function=example_function_name>/,
    output: /<tool_call>\s*<function=/,
  },
  readCalls: (cursor, context) => call(cursor, readCall(cursor, context)),
});
