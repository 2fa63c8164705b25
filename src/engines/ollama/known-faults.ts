// The faults of Ollama that have a case in cases/faults. Where several fit, the first counts.
import type { KnownFault } from "../../core/known-fault.js";
import { ALTERED, QUOTED } from "../shared-faults.js";

const PARSE_ERROR = [
  "server-error/server/error-status?kind=output-parse",
  "stream-error/server/error-event?kind=output-parse",
];
const ONLY_REASONING = "empty-reply/server/no-answer?onlyReasoning=true";
const WITHOUT_THINK_END = /^(?!.*<\/think>)/s;

export const KNOWN_FAULTS: readonly KnownFault[] = [
  {
    name: "ollama-answer-in-thinking",
    fingerprints: [ONLY_REASONING],
    formats: ["deepseek-v3.1"],
    // Thinking that runs into a call is another fault.
    output: /^(?!.*(?:<\/think>|<｜tool▁calls▁begin｜>))/s,
  },
  {
    name: "call-in-unclosed-think",
    fingerprints: ["call-in-reasoning/server/call-left"],
    formats: ["deepseek-v3.1"],
    output: WITHOUT_THINK_END,
  },
  {
    name: "ollama-call-index-repeated",
    fingerprints: ["delta-index/server/index-reused"],
    goneBy: "Ollama 0.24.0",
  },
  {
    name: "draft-called",
    fingerprints: ["reasoning-in-content/server/think-tag?opening=false"],
    output: /<tool_call>.*<\/think>/s,
  },
  {
    name: "ollama-integer-rounded",
    fingerprints: ["parse-differs/server/not-as-written?changes=tool_calls.arguments changed"],
    output: /[\s:=>]-?\d{16,}/,
  },
  {
    name: "ollama-last-line-break-lost",
    fingerprints: ALTERED,
    formats: ["glm"],
    alters: (written) => written.replace(/\n$/, ""),
  },
  { name: "escape-kept", fingerprints: ALTERED, formats: ["pythonic"], output: /\\/ },
  {
    name: "ollama-marker-ends-value",
    fingerprints: PARSE_ERROR,
    formats: ["hermes"],
    output: /"[^"\n]*<\/tool_call>/,
  },
  {
    name: "ollama-tag-in-value-fails",
    fingerprints: PARSE_ERROR,
    formats: ["qwen3-coder"],
    output: /<parameter=[^>]*>(?:(?!<\/parameter>).)*<function=/s,
  },
  { name: "ollama-ref-becomes-string", fingerprints: QUOTED, tools: /"\$ref"/ },
  {
    name: "ollama-unclosed-call-lost",
    fingerprints: ["empty-reply/server/no-answer?onlyReasoning=false"],
    formats: ["hermes"],
    output: /<tool_call>(?!.*<\/tool_call>)/s,
  },
  {
    name: "ollama-parameter-dropped",
    fingerprints: ["prompt-mismatch/template/parameter-missing"],
    formats: ["gemma4"],
    tools: /"description":\{/,
  },
];
