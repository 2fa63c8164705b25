// What a server's error says. It may quote the model or the request, and their words must not decide the blame.
import type { Failure } from "../model/observation.js";

export type ErrorKind =
  | "set-up"
  | "needs-jinja"
  | "unreadable-request"
  | "output-parse"
  | "stream-diff"
  | "schema-grammar"
  | "template-refusal"
  | "template-fault"
  | "other-grammar"
  | "unsupported"
  | "other";

export interface ServerError {
  kind: ErrorKind;
  /** The server's own parser or grammar failed. Some builds answer that with a 400, which is no refusal. */
  ownFault: boolean;
  /** The part of the message that is worth showing, and where it starts. */
  gist: string;
  gistOffset: number;
  /** The model's output, from where the parser gave up. */
  quotedOutput?: string;
}

/** A missing key, a wrong address or a used-up quota says nothing about the request. */
const SET_UP_STATUSES = [401, 402, 403, 404, 407, 429];

export const isSetUpStatus = (status: number | undefined): boolean =>
  status !== undefined && (SET_UP_STATUSES.includes(status) || (status >= 300 && status < 400));

const BEFORE_OUTPUT = /(?<=\bat pos \d+): /;
/** A server states its error first. From the first of these on, the text may be someone else's. */
const QUOTATION = new RegExp(`${BEFORE_OUTPUT.source}|[:=] ?['"\`[]|[<{]|; tools =`);

/** The first that fits the server's own words counts. */
const SIGNS: [ErrorKind, RegExp][] = [
  ["needs-jinja", /requires --jinja/],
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
  ["template-fault", /jinja|template|at row \d+, column \d+|While executing/i],
  ["other-grammar", /grammar/i],
  ["unsupported", /not support|unsupported|requires --|of tool must be/i],
];

const TEMPLATE_REFUSAL = /Jinja Exception|raise_exception|TemplateError/;
/** llama.cpp shows the template's source first, and says what went wrong on the last line. */
const LAST_LINE_OF_TRACE = /(?<=\n *\^\s*\n)Error: /;

export function classifyError({ kind: source, status, message }: Failure): ServerError {
  const whole = { ownFault: false, gist: message, gistOffset: 0 };
  if (isSetUpStatus(status)) return { ...whole, kind: "set-up" };
  if (source !== "status" && source !== "stream") return { ...whole, kind: "other" };

  const statement = message.slice(0, QUOTATION.exec(message)?.index);
  const kind = SIGNS.find(([, sign]) => sign.test(statement))?.[0] ?? "other";
  const ownFault =
    kind === "output-parse" || kind === "schema-grammar" || statement.includes("Unable to generate parser");
  if (kind === "template-fault") {
    const gistOffset = LAST_LINE_OF_TRACE.exec(message)?.index ?? 0;
    const gist = message.slice(gistOffset);
    return { kind: TEMPLATE_REFUSAL.test(gist) ? "template-refusal" : kind, ownFault, gist, gistOffset };
  }
  const beforeOutput = kind === "output-parse" ? BEFORE_OUTPUT.exec(message) : null;
  const quotedOutput = beforeOutput ? message.slice(beforeOutput.index + beforeOutput[0].length) : undefined;
  return { ...whole, kind, ownFault, quotedOutput };
}
