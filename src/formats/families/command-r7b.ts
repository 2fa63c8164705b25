import { jsonCallList } from "../scan/json-calls.js";
import { turnFormat } from "../scan/turn.js";

export const commandR7b = turnFormat({
  id: "command-r7b",
  markers: ["THINKING", "RESPONSE", "TEXT", "ACTION"].flatMap((part) => [
    `<|START_${part}|>`,
    `<|END_${part}|>`,
  ]),
  bosToken: "<BOS_TOKEN>",
  endTokens: ["<|END_OF_TURN_TOKEN|>"],
  thinking: { open: "<|START_THINKING|>", close: "<|END_THINKING|>" },
  // Cohere2MoE differs only in the second pair.
  wrappers: ["<|START_RESPONSE|>", "<|END_RESPONSE|>", "<|START_TEXT|>", "<|END_TEXT|>"],
  callOpeners: ["<|START_ACTION|>"],
  templates: [
    {
      file: "CohereForAI-c4ai-command-r7b-12-2024-tool_use.jinja",
      model: "CohereForAI/c4ai-command-r7b-12-2024",
    },
    { file: "Cohere2MoE.jinja", layout: /<\|START_TEXT\|>/ },
  ],
  recognise: {
    template: /<\|START_ACTION\|>/,
    prompt: /<\|START_ACTION\|>.*<\|CHATBOT_TOKEN\|>|<\|CHATBOT_TOKEN\|><\|START_THINKING\|>$/s,
    output: /<\|START_(?:THINKING|RESPONSE|TEXT|ACTION)\|>/,
  },
  readCalls: jsonCallList(["<|START_ACTION|>"], "<|END_ACTION|>", {
    name: "tool_name",
    arguments: ["parameters"],
    id: "tool_call_id",
  }),
});
