import type { ServerError } from "../../core/engine-traits.js";
import type { Failure } from "../../core/observation.js";
import { COMMON_SIGNS, classifyBySigns, type ErrorSigns, unwrapping, withoutQuotation } from "../errors.js";

/** Its parsers pass on the errors of Go's XML and JSON decoders, or word their own like these. */
const PARSER_SIGNS = [
  /^XML syntax error|^xml: |^expected element type|^error parsing tool call/,
  /^failed to parse (?:XML|JSON|arguments|function call|value for|Laguna)/,
  /^(?:empty (?:\w+ )?(?:function|tool call) name|mismatched arg_key|incomplete GLM tool call)/,
  /^(?:parse Glimmer call|undeclared Glimmer function|Glimmer recipient|tool '.*' not found)/,
  /^llama-server returned invalid tool call arguments/,
];

/** Only Ollama words its errors so. */
const OWN_SIGNS: ErrorSigns = [
  ...PARSER_SIGNS.map((sign): ErrorSigns[number] => ["output-parse", sign]),
  ["context-size", /^the prompt is longer than the context length|^truncating input prompt/],
  ["tools-disabled", /^\S+ does not support tools/],
  ["template-fault", /^template: |^unknown renderer|^no user query found/],
  ["unreadable-request", /^invalid (?:message format|message content type|tool call arguments)/],
  ["schema-grammar", /^invalid JSON schema in format/],
];

/** Go's JSON decoder says these of the request in a 400, and of the model's output in a 500. */
const JSON_SIGN = /^(?:invalid character |unexpected end of JSON input|json: cannot unmarshal )/;

/** A model's name comes first here, in quotes, where other errors would begin to quote. */
const THINKING_REFUSED = /^"[^"]*" does not support thinking/;

/** Its log says this of a prompt that it cuts without telling the client. */
const CUT_IN_LOG = /^truncating input prompt limit=(\d+) prompt=(\d+)/;

export const isOwnError = (message: string): boolean =>
  THINKING_REFUSED.test(message) || OWN_SIGNS.some(([, sign]) => sign.test(withoutQuotation(message)));

function classifyOwnWords(failure: Failure): ServerError {
  const isRefusal = failure.status !== undefined && failure.status < 500;
  // Ollama decodes less of JSON Schema than a valid tool may use.
  const jsonKind = /Go struct field \S*tools\b/.test(failure.message) ? "unsupported" : "unreadable-request";
  const error = classifyBySigns(failure, [
    ...OWN_SIGNS,
    [isRefusal ? jsonKind : "output-parse", JSON_SIGN],
    ...COMMON_SIGNS,
  ]);
  const [, limit, prompt] = CUT_IN_LOG.exec(failure.message) ?? [];
  if (limit) return { ...error, sizes: { promptTokens: Number(prompt), contextSize: Number(limit) } };
  return { ...error, ownFault: error.kind === "output-parse" || error.kind === "schema-grammar" };
}

export const classifyError = unwrapping(classifyOwnWords);
