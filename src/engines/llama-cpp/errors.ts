import type { ServerError } from "../../core/engine-traits.js";
import type { Failure } from "../../core/observation.js";
import { COMMON_SIGNS, classifyBySigns, type ErrorSigns, unwrapping, withoutQuotation } from "../errors.js";

/** Only llama.cpp words its errors so. */
const OWN_SIGNS: ErrorSigns = [
  ["tools-disabled", /requires --jinja/],
  [
    "unreadable-request",
    /Failed to parse (?:messages|tools|tool call arguments)|^\[json\.exception\.parse_error/,
  ],
  ["output-parse", /Failed to parse input|does not match the expected/],
  ["stream-diff", /Invalid diff/],
  [
    "schema-grammar",
    /(?:parse|initiali[sz]e) (?:the )?(?:grammar|samplers)|schema conversion|Unrecognized schema|Error resolving ref|Unsupported ref/i,
  ],
  ["template-fault", /at row \d+, column \d+|While executing|Unable to generate parser for/i],
  ["unsupported", /of tool must be/],
];

export const isOwnError = (message: string): boolean =>
  OWN_SIGNS.some(([, sign]) => sign.test(withoutQuotation(message)));

/** Its Jinja engine shows the template's source first, and says what went wrong on the last line. */
const LAST_LINE_OF_TRACE = /(?<=\n *\^\s*\n)Error: /;

function classifyOwnWords(failure: Failure): ServerError {
  const { message } = failure;
  const error = classifyBySigns(
    failure,
    [...OWN_SIGNS, ...COMMON_SIGNS],
    LAST_LINE_OF_TRACE.exec(message)?.index,
  );
  const { kind } = error;
  const buildsNoParser = kind !== "set-up" && withoutQuotation(message).includes("Unable to generate parser");
  return {
    ...error,
    ownFault: kind === "output-parse" || kind === "schema-grammar" || buildsNoParser,
    quotedOutput: kind === "output-parse" ? /\bat pos \d+: (.*)/s.exec(message)?.[1] : undefined,
  };
}

export const classifyError = unwrapping(classifyOwnWords);
