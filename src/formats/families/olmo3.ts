// Python calls between two tags, one on each line and with no list around them.
import { call, closing, emptyBlock } from "../scan/calls.js";
import type { Cursor, Scan } from "../scan/cursor.js";
import { pythonCall } from "../scan/python.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";

const OPEN = "<function_calls>";
const CLOSE = "</function_calls>";

function* readCalls(cursor: Cursor): Scan {
  yield* cursor.expect(OPEN);
  yield* cursor.layout();
  if (yield* emptyBlock(cursor, CLOSE)) return;
  do {
    yield* call(cursor, pythonCall(cursor));
    yield* cursor.layout();
  } while (!(yield* cursor.peek("<")) && !(yield* cursor.atEnd()));
  yield* closing(cursor, CLOSE);
}

export const olmo3 = turnFormat({
  id: "olmo3",
  markers: [OPEN, CLOSE],
  endTokens: ["<|im_end|>", "<|endoftext|>"],
  thinking: THINK_TAGS,
  callOpeners: [OPEN],
  callCloser: CLOSE,
  templates: [{ file: "allenai-Olmo-3-7B-Instruct.jinja", model: "allenai/Olmo-3-7B-Instruct" }],
  recognise: {
    template: /^(?=.*<functions>)(?!.*<invoke).*<function_calls>/s,
    prompt: /within <function_calls><\/function_calls> XML tags/,
    output: /<function_calls>\s*[^\s<>()]+\(/,
  },
  readCalls,
});
