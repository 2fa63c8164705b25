// The calls of Gemma 4 under other markers, with no thinking.
import { gemmaCall } from "../scan/gemma-calls.js";
import { turnFormat } from "../scan/turn.js";

const OPEN = "<start_function_call>";
const CLOSE = "<end_function_call>";
const QUOTE = "<escape>";

export const functionGemma = turnFormat({
  id: "functiongemma",
  markers: [OPEN, CLOSE, QUOTE],
  markersInArguments: [QUOTE],
  bosToken: "<bos>",
  endTokens: ["<end_of_turn>", "<start_function_response>"],
  callOpeners: [OPEN],
  callCloser: CLOSE,
  templates: [{ file: "google-functiongemma-270m-it.jinja", model: "google/functiongemma-270m-it" }],
  recognise: {
    template: /<start_function_call>/,
    prompt: /<start_function_declaration>/,
    output: /<start_function_call>/,
  },
  readCalls: gemmaCall(OPEN, CLOSE, QUOTE),
});
