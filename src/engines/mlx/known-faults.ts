// The faults of mlx-lm that have a case in cases/faults. Where several fit, the first counts.
import type { KnownFault } from "../../core/known-fault.js";
import { ALTERED, QUOTED } from "../shared-faults.js";

/** The reply ends with `tool_calls`, and has none. */
const CALL_DROPPED = ["finish-reason/server/no-call"];
const UNKNOWN_TOOL = ["unknown-tool/server/undeclared"];
const ARGUMENTS_CHANGED = ["expectation/server/not-as-expected", "parse-differs/server/not-as-written"].map(
  (start) => `${start}?changes=tool_calls.arguments changed`,
);

export const KNOWN_FAULTS: readonly KnownFault[] = [
  { name: "mlx-ref-becomes-string", fingerprints: QUOTED, tools: /"(?:\$ref|anyOf)"/ },
  {
    name: "mlx-integer-rounded",
    fingerprints: ARGUMENTS_CHANGED,
    formats: ["qwen3-coder"],
    output: /<parameter=[^>]*>\s*-?\d{16,}\s*</,
  },
  {
    name: "mlx-value-trimmed",
    fingerprints: ALTERED,
    formats: ["glm", "minimax-m2"],
    alters: (written) => written.trim(),
  },
  {
    name: "mlx-marker-ends-value",
    fingerprints: ["marker-leak/server/marker-in-content"],
    // A call's end stands twice.
    output: /(<\/(?:minimax:)?tool_call>|<tool_call\|>|<\|tool_call(?:s_section)?_end\|>).*\1/s,
  },
  {
    name: "draft-called",
    fingerprints: ["reasoning-in-content/server/think-tag?opening=false"],
    output: /tool_call.*(?:<\/think>|<channel\|>)/s,
  },
  {
    name: "mlx-thinking-in-content",
    fingerprints: ["reasoning-in-content/server/think-tag?opening=true"],
    output: /\[THINK\]/,
  },
  { name: "mlx-dotted-name-lost", fingerprints: CALL_DROPPED, formats: ["gemma4"], output: /call:[\w-]+\./ },
  { name: "hyphen-loses-call", fingerprints: CALL_DROPPED, formats: ["pythonic"], output: /\[\w+-[\w-]*\(/ },
  { name: "args-before-call-id", fingerprints: UNKNOWN_TOOL, output: /\[CALL_ID\]/ },
  { name: "mlx-dotted-name-cut", fingerprints: UNKNOWN_TOOL, output: /\[TOOL_CALLS\][\w-]+\./ },
  {
    name: "mlx-keyword-spoils-value",
    fingerprints: ["arguments-schema/server/schema-broken?keyword=type"],
    formats: ["pythonic"],
    output: /[(, ]from=/,
  },
];
