// The faults of llama-server that have a case in cases/faults. Where several fit, the first counts.
import type { KnownFault } from "../../core/known-fault.js";
import { ALTERED } from "../shared-faults.js";

const BUILD_8606 = "build 8606";
const BUILD_9222 = "build 9222";
const BUILD_9749 = "build 9749, of August 2026";

const serversError = (kind: string, layer = "server"): string[] => [
  `server-error/${layer}/error-status?kind=${kind}`,
  `stream-error/${layer}/error-event?kind=${kind}`,
];
const jinjaError = (statement: string): string[] =>
  serversError(`template-fault&statement=Error: ${statement}`, "unknown");

const PARSE_ERROR = serversError("output-parse");
const INVALID_DIFF = serversError("stream-diff");
const ABORT = [
  "server-error/server/connection-lost?kind=other&statement=SIGABRT",
  ...serversError("other-grammar&statement=got exception: Unexpected empty grammar stack"),
];
const BAD_QUOTING = ["arguments-invalid-json/server/damaged?damage=quoting"];
const CALL_IN_CONTENT = ["call-in-content/server/call-left"];
const GRAMMAR_REFUSES = ["grammar-refuses-format/server/forced-off-format"];
const leaked = (marker: string): string[] => [`marker-leak/server/marker-in-content?marker=${marker}`];
const differs = (change: string, layer = "server"): string[] => [
  `expectation/${layer}/not-as-expected?changes=${change}`,
  `parse-differs/${layer}/not-as-written?changes=${change}`,
];

const TAGGED_VALUES = ["qwen3-coder", "glm", "minimax-m2", "deepseek-dsml"];

export const KNOWN_FAULTS: readonly KnownFault[] = [
  {
    name: "leading-space-lost",
    fingerprints: ALTERED,
    formats: TAGGED_VALUES,
    alters: (written) => written.replace(/^\s/, ""),
    goneBy: BUILD_9749,
  },
  {
    name: "last-line-break-lost",
    fingerprints: ALTERED,
    formats: ["qwen3-coder"],
    alters: (written) => written.replace(/\n$/, ""),
    goneBy: BUILD_8606,
  },
  {
    name: "trailing-space-lost",
    fingerprints: ALTERED,
    formats: ["pythonic"],
    alters: (written) => written.replace(/ $/, ""),
    goneBy: BUILD_9749,
  },
  {
    name: "escape-kept",
    fingerprints: ALTERED,
    formats: ["pythonic"],
    alters: (written) => JSON.stringify(written).slice(1, -1),
    goneBy: BUILD_9749,
  },
  {
    name: "python-false-kept",
    fingerprints: BAD_QUOTING,
    formats: ["pythonic"],
    output: /=(?:False|True)\b/,
    goneBy: BUILD_9749,
  },
  { name: "line-break-unescaped", fingerprints: BAD_QUOTING, formats: ["pythonic"], output: /='[^']*\n/ },
  {
    name: "string-becomes-number",
    fingerprints: ["arguments-schema/server/schema-broken?keyword=type"],
    formats: ["minimax-m2"],
    output: />\d+<\/parameter>/,
    goneBy: BUILD_9222,
  },
  {
    name: "call-in-unclosed-think",
    fingerprints: ["call-in-reasoning/server/call-left"],
    formats: ["deepseek-v3.1"],
    output: /^(?!.*<\/think>)/s,
  },
  {
    name: "call-in-unclosed-think",
    fingerprints: ["call-in-reasoning/server/call-left"],
    formats: ["qwen3-coder", "deepseek-dsml"],
    output: /^(?!.*<\/think>)/s,
    goneBy: BUILD_9749,
  },
  { name: "granite-call-in-content", fingerprints: CALL_IN_CONTENT, formats: ["granite"] },
  { name: "distilled-call-in-content", fingerprints: CALL_IN_CONTENT, formats: ["deepseek-r1"] },
  {
    name: "name-with-punctuation",
    fingerprints: CALL_IN_CONTENT,
    formats: ["functionary-v3.2"],
    output: /^\w+[.-][\w.-]*\n/,
    goneBy: BUILD_8606,
  },
  {
    name: "minicpm-call-lost",
    fingerprints: differs("content unexpected,finish_reason changed,tool_calls missing", "unknown"),
    output: /<function name="/,
    goneBy: BUILD_9749,
  },
  { name: "end-token-in-answer", fingerprints: leaked("<｜end▁of▁sentence｜>"), formats: ["deepseek-r1"] },
  { name: "python-tag-in-content", fingerprints: leaked("<|python_tag|>"), formats: ["llama3"] },
  { name: "solar-marker-in-answer", fingerprints: leaked("<|content|>"), template: /<\|tool_call:begin\|>/ },
  {
    name: "granite-response-wrapper",
    fingerprints: differs("content changed"),
    formats: ["granite"],
    output: /<response>/,
  },
  {
    name: "prompt-in-reasoning",
    fingerprints: differs("reasoning_content changed"),
    template: /Here are my reasoning steps/,
  },
  {
    name: "laguna-thinking-in-content",
    fingerprints: ["reasoning-in-content/server/think-tag?opening=false"],
    template: /laguna/i,
    goneBy: BUILD_9749,
  },
  {
    name: "end-token-fails-call",
    fingerprints: PARSE_ERROR,
    formats: ["deepseek-r1"],
    output: /<｜tool▁calls▁end｜>\s*$/,
  },
  {
    name: "brace-in-answer",
    fingerprints: PARSE_ERROR,
    formats: ["llama3"],
    output: /^(?!<\|python_tag\|>)\s*[^\s{][^{]*\{/,
  },
  {
    name: "bracket-in-answer",
    fingerprints: PARSE_ERROR,
    formats: ["pythonic"],
    output: /^[^<]*\[[^<]*$/,
    goneBy: BUILD_9749,
  },
  {
    name: "minimax-m3-call-fails",
    fingerprints: [...PARSE_ERROR, ...GRAMMAR_REFUSES],
    formats: ["minimax-m3"],
    goneBy: BUILD_9749,
  },
  {
    name: "apriel-stream-fails",
    fingerprints: PARSE_ERROR.slice(1),
    template: /\[BEGIN FINAL RESPONSE\]/,
    output: /<tool_calls>/,
  },
  {
    name: "text-before-call-aborts",
    fingerprints: ABORT,
    formats: ["functionary-v3.2"],
    output: /^all\n.*>>>/s,
  },
  { name: "second-call-aborts", fingerprints: ABORT, formats: ["functionary-v3.2"], output: />>>/ },
  {
    name: "spelt-out-marker",
    fingerprints: INVALID_DIFF,
    formats: ["command-r7b"],
    output: /^<\|START_RESPONSE\|>/,
    goneBy: BUILD_8606,
  },
  {
    name: "second-invoke-refused",
    fingerprints: GRAMMAR_REFUSES,
    formats: ["minimax-m2"],
    demanded: /^<\/minimax:tool_call>/,
  },
  { name: "args-before-call-id", fingerprints: GRAMMAR_REFUSES, formats: ["mistral"], demanded: /^\[ARGS\]/ },
  { name: "call-id-forced", fingerprints: GRAMMAR_REFUSES, demanded: /^call00001/ },
  {
    name: "number-forced-to-string",
    fingerprints: GRAMMAR_REFUSES,
    formats: ["deepseek-dsml"],
    demanded: /^true"/,
    goneBy: BUILD_9749,
  },
  { name: "jinja-list-as-key", fingerprints: jinjaError("Object key of unhashable type: Array") },
  {
    name: "jinja-untyped-parameter",
    fingerprints: jinjaError("Cannot perform operation in on undefined values"),
    formats: ["seed-oss"],
  },
  {
    name: "jinja-min-missing",
    fingerprints: jinjaError("Unknown (built-in) filter 'min'"),
    goneBy: BUILD_9749,
  },
  {
    name: "jinja-string-times",
    fingerprints: jinjaError('Unknown operator "*" between String'),
    goneBy: BUILD_9222,
  },
  {
    name: "jinja-upper-on-list",
    fingerprints: jinjaError("Unknown (built-in) filter 'upper' for type Array"),
    goneBy: BUILD_9222,
  },
];
