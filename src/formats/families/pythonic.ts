import { markedCallList, pythonCallList } from "../scan/python.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";
import { PYTHON_END, PYTHON_START } from "./llama4.js";

const OPEN = "<|tool_call_start|>";
const CLOSE = "<|tool_call_end|>";
const readList = pythonCallList(OPEN, CLOSE);

export const pythonic = turnFormat({
  id: "pythonic",
  markers: ["<think>", "</think>", OPEN, CLOSE],
  bosToken: "<|startoftext|>",
  endTokens: ["<|im_end|>"],
  thinking: THINK_TAGS,
  callOpeners: [OPEN, PYTHON_START],
  weakOpeners: ["["],
  templates: [
    { file: "LFM2.5-8B-A1B.jinja", model: "LiquidAI/LFM2.5-8B-A1B" },
    { file: "LFM2-8B-A1B.jinja", model: "LiquidAI/LFM2-8B-A1B" },
  ],
  recognise: {
    template: /<\|tool_call_start\|>|List of tools: /,
    prompt: /List of tools: (?:<\|tool_list_start\|>)?\[/,
    output: /<\|tool_call_start\|>/,
  },
  *readCalls(cursor, context) {
    // Other engines call Llama 4's lists pythonic too, so users name this format for them.
    if (yield* cursor.accept(PYTHON_START)) yield* markedCallList(cursor, PYTHON_END);
    else yield* readList(cursor, context);
  },
});
