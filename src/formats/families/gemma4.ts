// Openers have a bar on the left only, and closers on the right only.
import { gemmaCall } from "../scan/gemma-calls.js";
import { turnFormat } from "../scan/turn.js";

const OPEN = "<|tool_call>";
const CLOSE = "<tool_call|>";
const QUOTE = '<|"|>';

export const gemma4 = turnFormat({
  id: "gemma4",
  markers: ["<|channel>", "<channel|>", OPEN, CLOSE, QUOTE],
  markersInArguments: [QUOTE],
  bosToken: "<bos>",
  endTokens: ["<turn|>", "<|tool_response>"],
  thinking: {
    open: "<|channel>thought",
    close: "<channel|>",
    recurs: true,
    otherTags: { open: "<|channel>", close: "<channel|>", malformed: true },
  },
  callOpeners: [OPEN],
  callCloser: CLOSE,
  templates: [{ file: "google-gemma-4-31B-it.jinja", model: "google/gemma-4-31B-it" }],
  recognise: {
    template: /<\|tool_call>/,
    prompt: /<\|turn>model\n/,
    output: /<\|tool_call>|<\|channel>/,
  },
  readCalls: gemmaCall(OPEN, CLOSE, QUOTE),
});
