import { pythonCallList } from "../scan/python.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";

const OPEN = "<|tool_call_start|>";
const CLOSE = "<|tool_call_end|>";

export const pythonic = turnFormat({
  id: "pythonic",
  markers: ["<think>", "</think>", OPEN, CLOSE],
  bosToken: "<|startoftext|>",
  endTokens: ["<|im_end|>"],
  thinking: THINK_TAGS,
  callOpeners: [OPEN],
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
  readCalls: pythonCallList(OPEN, CLOSE),
});
