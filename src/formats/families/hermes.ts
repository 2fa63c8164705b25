import { wrappedJsonCall } from "../scan/json-calls.js";
import { THINK_TAGS, turnFormat } from "../scan/turn.js";

export const hermes = turnFormat({
  id: "hermes",
  markers: ["<think>", "</think>", "<tool_call>", "</tool_call>"],
  endTokens: ["<|im_end|>"],
  thinking: THINK_TAGS,
  callOpeners: ["<tool_call>"],
  callCloser: "</tool_call>",
  templates: [
    { file: "Qwen-Qwen3-0.6B.jinja", model: "Qwen/Qwen3-0.6B" },
    { file: "Qwen-Qwen2.5-7B-Instruct.jinja", model: "Qwen/Qwen2.5-7B-Instruct" },
    { file: "Qwen-QwQ-32B.jinja", model: "Qwen/QwQ-32B" },
    {
      file: "NousResearch-Hermes-3-Llama-3.1-8B-tool_use.jinja",
      model: "NousResearch/Hermes-3-Llama-3.1-8B",
    },
  ],
  recognise: {
    template: /^(?!.*(?:<function=|<arg_key>|<tool_calls>|\]<\]minimax\[>\[)).*<tool_call>/s,
    prompt: /<tool_call>\n\{"name": <function-name>/,
    output: /<tool_call>\s*\{/,
  },
  readCalls: wrappedJsonCall("<tool_call>", "</tool_call>"),
});
