// Whether something other than the model ended its output.

import type { Malformation } from "../core/reading.js";
import { readStopStrings, readTokenLimit } from "../core/request.js";
import { isObject, tryParseJson } from "../util/json.js";
import type { RuleContext } from "./rule-context.js";

export interface OutputCut {
  by: "limit" | "stop";
  /** The request's token limit, if that was reached. */
  limit?: number;
  /** The stop string, or all that it may have been. */
  strings?: string[];
  /** The request is known to have set what ended it. */
  byClient: boolean;
  insideCall: boolean;
  /** The departure from the format that is only the missing rest of the call. */
  malformation?: Malformation;
}

/** A cut can fall inside a marker, and the parser then stops at that marker's start. */
const LONGEST_MARKER = 24;

export const isNearEnd = ({ offset }: Malformation, raw: string, slack = LONGEST_MARKER): boolean =>
  offset >= raw.trimEnd().length - slack;

function unfinishedCall(
  { attempt, reading, format, tools }: RuleContext,
  slack: number,
): Malformation | undefined {
  const { raw = "" } = attempt;
  const last = reading?.malformations.at(-1);
  if (!last || !isNearEnd(last, raw, slack) || reading?.spans.at(-1)?.type === "reasoning") return undefined;
  const signsOfCall = [...(format?.callOpeners ?? []), ...tools.map(({ name }) => name)];
  return signsOfCall.some((sign) => raw.includes(sign)) ? last : undefined;
}

function placeOfCut(context: RuleContext, slack: number): Pick<OutputCut, "insideCall" | "malformation"> {
  if (context.reading) {
    const malformation = unfinishedCall(context, slack);
    return { insideCall: malformation !== undefined, malformation };
  }
  const text = context.attempt.reply?.calls.at(-1)?.arguments;
  return { insideCall: text !== undefined && !isObject(tryParseJson(text)) && !text.trimEnd().endsWith("}") };
}

function cutByLimit(context: RuleContext): OutputCut {
  const { subject, observed, attempt } = context;
  const limit = readTokenLimit(subject.request);
  const scripted = observed.author === "script";
  const reached = limit !== undefined && (scripted || (attempt.completionTokens ?? limit) >= limit);
  return {
    by: "limit",
    limit: reached ? limit : undefined,
    byClient: reached || scripted,
    ...placeOfCut(context, LONGEST_MARKER),
  };
}

/** A server takes the string off, and reports it like the end of a turn. Only its log or a script tells them apart. */
function cutByStopString(context: RuleContext): OutputCut | undefined {
  const { subject, attempt, format } = context;
  if (attempt.stopString !== undefined)
    return {
      by: "stop",
      strings: [attempt.stopString],
      byClient: true,
      ...placeOfCut(context, LONGEST_MARKER),
    };
  // A turn that ends at its own end token has not been cut.
  const strings = readStopStrings(subject.request).filter((text) => !format?.endTokens.includes(text));
  if (attempt.endedByModel || context.observed.author === "script" || strings.length === 0) return undefined;
  const place = placeOfCut(context, 0);
  return place.insideCall ? { by: "stop", strings, byClient: false, ...place } : undefined;
}

export function findOutputCut(context: RuleContext, reachedLimit: boolean): OutputCut | undefined {
  if (context.attempt.rawUnfinished) return undefined;
  return reachedLimit && context.attempt.stopString === undefined
    ? cutByLimit(context)
    : cutByStopString(context);
}
