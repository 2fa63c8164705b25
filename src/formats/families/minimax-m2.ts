import { callBlock } from "../scan/calls.js";
import { taggedCall } from "../scan/tagged-calls.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";

const OPEN = "<minimax:tool_call>";
const CLOSE = "</minimax:tool_call>";

const invoke = taggedCall({
  call: ['<invoke name="', '">', "</invoke>"],
  parameter: ['<parameter name="', "</parameter>"],
  afterKey: ['">'],
  outerClose: CLOSE,
  nextCall: '<invoke name="',
});

export const minimaxM2 = turnFormat({
  id: "minimax-m2",
  markers: ["<think>", "</think>", OPEN, CLOSE],
  bosToken: "]~!b[",
  endTokens: ["[e~["],
  thinking: THINK_TAGS,
  needsReasoning: true,
  callOpeners: [OPEN],
  templates: [{ file: "MiniMax-M2.jinja", model: "MiniMaxAI/MiniMax-M2" }],
  recognise: {
    template: /<minimax:tool_call>/,
    prompt: /\]~b\]ai\n<think>\n$/,
    output: /<minimax:tool_call>/,
  },
  *readCalls(cursor, context) {
    yield* cursor.expect(OPEN);
    yield* callBlock(cursor, "<invoke", () => invoke(cursor, context), CLOSE);
  },
});
