// The faults of SGLang that have a case in cases/faults. Where several fit, the first counts.
import type { KnownFault } from "../../core/known-fault.js";
import { ALTERED, CALL_LOST, QUOTED, SHARED_FAULTS } from "../shared-faults.js";

export const KNOWN_FAULTS: readonly KnownFault[] = [
  ...SHARED_FAULTS,
  { name: "sglang-ref-becomes-string", fingerprints: QUOTED, tools: /"\$ref"/ },
  { name: "sglang-nemo-call-lost", fingerprints: CALL_LOST, output: /\[TOOL_CALLS\]\[/ },
  {
    name: "sglang-unclosed-call-lost",
    fingerprints: CALL_LOST,
    formats: ["hermes"],
    output: /<tool_call>(?!.*<\/tool_call>)/s,
  },
  {
    name: "sglang-header-loses-call",
    fingerprints: CALL_LOST,
    formats: ["harmony"],
    output: /^(?!.*commentary to=\S+ ?<\|constrain\|>json).* to=/s,
  },
  {
    name: "sglang-first-call-in-content",
    fingerprints: ["call-in-content/server/call-left"],
    output: /^<\|channel\|>commentary to=/,
  },
  { name: "sglang-dotted-name-lost", fingerprints: CALL_LOST, output: /commentary to=functions\.[\w-]+\./ },
  {
    name: "sglang-preamble-twice",
    fingerprints: ["expectation/server/not-as-expected?changes=content changed"],
    output: /<\|channel\|>commentary<\|message\|>/,
  },
  {
    name: "sglang-think-tag-kept",
    fingerprints: ["expectation/server/not-as-expected?changes=reasoning_content changed"],
    formats: ["glm"],
    output: /^\s+<think>/,
  },
  {
    name: "sglang-think-end-in-value",
    fingerprints: ["call-in-reasoning/server/call-left?complete=false"],
    output: /<\/think>|<channel\|>/,
  },
  {
    name: "sglang-arguments-repeated",
    fingerprints: ["arguments-invalid-json/server/damaged"],
    formats: ["deepseek-v3.1"],
    output: /<｜tool▁call▁end｜>[^<]*"\s*\}/,
  },
  {
    name: "sglang-marker-ends-value",
    fingerprints: ALTERED,
    formats: ["qwen3-coder"],
    alters: (written) => written.replace(/<\/tool_call>.*/s, ""),
  },
  {
    name: "sglang-last-line-break-lost",
    fingerprints: ALTERED,
    formats: ["minimax-m2"],
    alters: (written) => written.replace(/\n$/, ""),
  },
  {
    name: "sglang-true-capitalised",
    fingerprints: ALTERED,
    formats: ["glm"],
    alters: (written) => written.replace(/^true$/, "True"),
  },
  {
    name: "sglang-nullable-becomes-null",
    fingerprints: ["expectation/server/not-as-expected?changes=tool_calls.arguments changed"],
    formats: ["minimax-m2"],
    tools: /"string","null"/,
  },
];
