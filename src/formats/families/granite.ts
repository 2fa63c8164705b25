import { jsonCallList } from "../scan/json-calls.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";

/** The second is the spelling of Granite 3.1. */
const OPENERS = ["<|tool_call|>", "<tool_call>"];

export const granite = turnFormat({
  id: "granite",
  markers: ["<|tool_call|>"],
  endTokens: ["<|end_of_text|>"],
  thinking: THINK_TAGS,
  wrappers: ["<response>", "</response>"],
  callOpeners: OPENERS,
  templates: [
    { file: "ibm-granite-granite-3.3-2B-Instruct.jinja", model: "ibm-granite/granite-3.3-2b-instruct" },
  ],
  recognise: {
    template: /<\|tool_call\|>/,
    prompt: /<\|tool_call\|>.*<\|end_of_role\|>$/s,
    output: /<\|tool_call\|>|<tool_call>\s*\[|<\/think>\s*<response>/,
  },
  readCalls: jsonCallList(OPENERS),
});
