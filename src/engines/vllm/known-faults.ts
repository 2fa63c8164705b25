// The faults of vLLM that have a case in cases/faults. Where several fit, the first counts.
import type { KnownFault } from "../../core/known-fault.js";
import { ALTERED, QUOTED, SHARED_FAULTS } from "../shared-faults.js";

export const KNOWN_FAULTS: readonly KnownFault[] = [
  ...SHARED_FAULTS,
  { name: "vllm-ref-becomes-string", fingerprints: QUOTED, tools: /"\$ref"/ },
  {
    name: "vllm-arguments-empty",
    fingerprints: ["arguments-invalid-json/server/damaged?damage=empty"],
    formats: ["command-r7b"],
  },
  {
    name: "vllm-marker-ends-value",
    fingerprints: [
      "call-in-content/server/call-left",
      "arguments-invalid-json/server/damaged?damage=unclosed",
    ],
    formats: ["hermes"],
    output: /<\/tool_call>[^\n]*"\s*\}/,
  },
  {
    name: "vllm-marker-lost-from-value",
    fingerprints: ALTERED,
    alters: (written) => written.replace("</think>", ""),
  },
];
