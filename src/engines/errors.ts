// What a server's error says. It may quote the model or the request, and their words must not decide the blame.
import type { ErrorKind, ServerError } from "../core/engine-traits.js";
import { type Failure, isSetUpStatus, saysNotReady } from "../core/observation.js";
import { clip } from "../util/text.js";
import { CONTEXT_SIZE_SIGN, findTopic, readSizes } from "./error-topics.js";
import { unwrapError } from "./wrapped-errors.js";

/** The first that fits the server's own words counts. */
export type ErrorSigns = readonly [ErrorKind, RegExp][];

export const COMMON_SIGNS: ErrorSigns = [
  ["context-size", CONTEXT_SIZE_SIGN],
  ["template-fault", /jinja|template/i],
  ["other-grammar", /grammar/i],
  ["unsupported", /not support|unsupported|requires --/i],
];

/** A server states its error first. From the first of these on, the text may be someone else's. */
const QUOTATION = /(?<=\bat pos \d+): |[:=] ?['"`[]|[<{]|; tools =/;
const TEMPLATE_REFUSAL = /Jinja Exception|raise_exception|TemplateError/;
/** Builds word these differently, and mean the same. */
const SELF_EXPLAINING: ErrorKind[] = ["output-parse", "stream-diff", "tools-disabled"];

export const withoutQuotation = (message: string): string => message.slice(0, QUOTATION.exec(message)?.index);

function statementIn(text: string): string {
  const general = withoutQuotation(text)
    .replace(/(?<!\w)(?:[A-Z]:)?[\\/]\S+/g, "")
    .replace(/[\w-]*\d[\w-]*/g, "#");
  return clip(general.trim().replace(/\s+/g, " "), 100);
}

/** `gistOffset` is where the useful part of a template's error begins. */
export function classifyBySigns(
  { kind: source, status, message }: Failure,
  signs: ErrorSigns,
  gistOffset = 0,
): ServerError {
  const whole = { ownFault: false, gist: message, gistOffset: 0 };
  if (isSetUpStatus(status) || (status === 503 && saysNotReady(message))) return { ...whole, kind: "set-up" };
  if (source === "parser")
    return { ...whole, kind: "other", statement: statementIn(message.replace(/: .*/s, "")) };
  // The signal is all that two deaths of a server can be told apart by.
  if (source !== "status" && source !== "stream")
    return { ...whole, kind: "other", statement: /\bSIG[A-Z]+\b/.exec(message)?.[0] };

  const ownWords = withoutQuotation(message);
  const kind = signs.find(([, sign]) => sign.test(ownWords))?.[0] ?? "other";
  if (SELF_EXPLAINING.includes(kind)) return { ...whole, kind };
  if (kind === "context-size")
    return { ...whole, kind, statement: statementIn(message), sizes: readSizes(message) };
  if (kind !== "template-fault")
    return { ...whole, kind, statement: statementIn(message), topic: findTopic(ownWords) };
  const gist = message.slice(gistOffset);
  const refined = TEMPLATE_REFUSAL.test(gist) ? "template-refusal" : kind;
  return {
    kind: refined,
    ownFault: false,
    gist,
    gistOffset,
    statement: statementIn(gist),
    topic: findTopic(gist),
  };
}

/** The same classifier, for an error that a gateway or an agent may have wrapped. */
export const unwrapping =
  (classify: (failure: Failure) => ServerError) =>
  (failure: Failure): ServerError => {
    if (failure.kind !== "status" && failure.kind !== "stream") return classify(failure);
    const { message, status, param = failure.param } = unwrapError(failure.message);
    const error = classify({ ...failure, message, status: failure.status ?? status });
    const start = Math.max(0, failure.message.indexOf(message));
    return { ...error, gistOffset: start + error.gistOffset, ...(param && { param }) };
  };
