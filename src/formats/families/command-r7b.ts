import { jsonCallList } from "../scan/json-calls.js";
import { turnFormat } from "../scan/turn.js";

export const commandR7b = turnFormat({
  id: "command-r7b",
  markers: ["THINKING", "RESPONSE", "ACTION"].flatMap((part) => [`<|START_${part}|>`, `<|END_${part}|>`]),
  bosToken: "<BOS_TOKEN>",
  endTokens: ["<|END_OF_TURN_TOKEN|>"],
  thinking: { open: "<|START_THINKING|>", close: "<|END_THINKING|>" },
  wrappers: ["<|START_RESPONSE|>", "<|END_RESPONSE|>"],
  callOpeners: ["<|START_ACTION|>"],
  templates: [
    {
      file: "CohereForAI-c4ai-command-r7b-12-2024-tool_use.jinja",
      model: "CohereForAI/c4ai-command-r7b-12-2024",
    },
  ],
  recognise: {
    template: /<\|START_ACTION\|>/,
    prompt: /<\|START_ACTION\|>.*<\|CHATBOT_TOKEN\|>/s,
    output: /<\|START_(?:THINKING|RESPONSE|ACTION)\|>/,
  },
  readCalls: jsonCallList(["<|START_ACTION|>"], "<|END_ACTION|>", {
    name: "tool_name",
    arguments: ["parameters"],
    id: "tool_call_id",
  }),
});
