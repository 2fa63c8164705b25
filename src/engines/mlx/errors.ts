// What mlx_lm.server's errors mean. It answers every exception before the first token with 404 and the exception's bare text.
import type { ErrorKind, ServerError } from "../../core/engine-traits.js";
import type { Failure } from "../../core/observation.js";
import { findTopic } from "../error-topics.js";
import { COMMON_SIGNS, classifyBySigns } from "../errors.js";

/** Both are only lines of its log. One version leaves out the space after "support". */
export const NO_PARSER = /^Received tools but model does not support ?tool calling/;
export const CALL_DROPPED = /^Failed to parse tool call \(\w+: /;

/** The route is missing, or the model could not be loaded. */
const SET_UP_FAULT =
  /^Not Found$|^\[Errno \d+\]|\bClient Error\b|\bRepo(?:sitory| id)\b|\bsnapshot\b|\bsafetensors\b|^Model type .* not supported|^generation thread died|trust.remote.code/i;
/** What Python and its Jinja say of a template that meets a value which it does not expect. */
const TEMPLATE_FAULT =
  /^'\w+(?: object)?' (?:object )?(?:has no attribute|is undefined|is not (?:iterable|subscriptable|callable))|^\w+ object has no element|^can only concatenate|^Can only get item pairs|^access to attribute .* is unsafe|^No (?:filter|test) named|^Object of type Undefined|^maximum recursion depth/;
/** It decodes the arguments of earlier calls before the template gets them. */
const BAD_ARGUMENTS = /: line \d+ column \d+ \(char \d+\)$/;
const TEXT_ONLY = /^Only 'text' content type is supported/;

export const isOwnError = (message: string): boolean =>
  [NO_PARSER, CALL_DROPPED, TEXT_ONLY].some((sign) => sign.test(message));

/** A template's own refusal is known only by its topic, since nothing marks it as a template's. */
function findKind(message: string): ErrorKind {
  if (TEXT_ONLY.test(message)) return "unsupported";
  if (TEMPLATE_FAULT.test(message)) return "template-fault";
  if (BAD_ARGUMENTS.test(message)) return "unreadable-request";
  if (findTopic(message) !== undefined) return "template-refusal";
  return SET_UP_FAULT.test(message) ? "set-up" : "other";
}

export function classifyError(failure: Failure): ServerError {
  const { message, status } = failure;
  const whole = { ownFault: false, gist: message, gistOffset: 0 };
  if (NO_PARSER.test(message)) return { ...whole, kind: "tools-disabled" };
  if (CALL_DROPPED.test(message)) return { ...whole, kind: "output-parse", ownFault: true };
  if (status !== 404 && !TEXT_ONLY.test(message)) return classifyBySigns(failure, COMMON_SIGNS);
  const kind = findKind(message);
  if (kind === "set-up") return { ...whole, kind };
  const { statement } = classifyBySigns({ ...failure, status: 400 }, []);
  return { ...whole, kind, statement, topic: TEXT_ONLY.test(message) ? "media" : findTopic(message) };
}
