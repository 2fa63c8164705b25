// The known faults that vLLM and SGLang have in common.
import type { KnownFault } from "../core/known-fault.js";

export const ALTERED = ["arguments-altered/server/string-altered"];
export const QUOTED = ["arguments-schema/server/schema-broken?keyword=type&quoted=true"];
/** A call that a parser cannot read is either left as text or dropped. */
export const CALL_LOST = ["call-in-content/server/call-left", "empty-reply/server/no-answer"];

export const SHARED_FAULTS: readonly KnownFault[] = [
  {
    name: "call-in-unclosed-think",
    fingerprints: ["call-in-reasoning/server/call-left"],
    formats: ["deepseek-v3.1", "deepseek-dsml"],
    output: /^(?!.*<\/think>)/s,
  },
  {
    name: "draft-called",
    fingerprints: [
      "expectation/server/not-as-expected?changes=content missing,finish_reason changed,reasoning_content changed,tool_calls unexpected",
      "parse-differs/server/not-as-written?changes=content missing,reasoning_content changed,tool_calls unexpected",
    ],
  },
  { name: "fence-loses-call", fingerprints: CALL_LOST, formats: ["deepseek-r1"], output: /\}```/ },
  { name: "hyphen-loses-call", fingerprints: CALL_LOST, formats: ["pythonic"], output: /\[\w+-[\w-]*\(/ },
];
