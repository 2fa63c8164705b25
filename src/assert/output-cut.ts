// Whether something other than the model ended its output.
import { isObject, tryParseJson } from "../model/json.js";
import type { Malformation } from "../model/reading.js";
import { stopStringsOf, tokenLimitOf } from "../model/request.js";
import type { Trial } from "./trial.js";

export interface OutputCut {
  by: "limit" | "stop";
  /** The limit or the string, as the subject of a sentence. */
  cause: string;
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

function unfinishedCall({ attempt, reading, format, tools }: Trial, slack: number): Malformation | undefined {
  const { raw = "" } = attempt;
  const last = reading?.malformations.at(-1);
  if (!last || !isNearEnd(last, raw, slack) || reading?.spans.at(-1)?.type === "reasoning") return undefined;
  const signsOfCall = [...(format?.callOpeners ?? []), ...tools.map(({ name }) => name)];
  return signsOfCall.some((sign) => raw.includes(sign)) ? last : undefined;
}

function placeOfCut(trial: Trial, slack: number): Pick<OutputCut, "insideCall" | "malformation"> {
  if (trial.reading) {
    const malformation = unfinishedCall(trial, slack);
    return { insideCall: malformation !== undefined, malformation };
  }
  const text = trial.attempt.reply?.calls.at(-1)?.arguments;
  return { insideCall: text !== undefined && !isObject(tryParseJson(text)) && !text.trimEnd().endsWith("}") };
}

function cutByLimit(trial: Trial): OutputCut {
  const { subject, observed, attempt } = trial;
  const limit = tokenLimitOf(subject.request);
  const scripted = observed.author === "script";
  const reached = limit !== undefined && (scripted || (attempt.completionTokens ?? limit) >= limit);
  const serversOwn = scripted ? "A token limit" : "The server's token limit or context size";
  return {
    by: "limit",
    cause: reached ? `The request's limit of ${limit} tokens` : serversOwn,
    byClient: reached || scripted,
    ...placeOfCut(trial, LONGEST_MARKER),
  };
}

/** A server takes the string off, and reports it like the end of a turn. Only its log or a script tells them apart. */
function cutByStopString(trial: Trial): OutputCut | undefined {
  const { subject, attempt, format } = trial;
  const named = (strings: string[]): string =>
    `The request's stop string ${strings.map((text) => JSON.stringify(text)).join(" or ")}`;
  if (attempt.stopString !== undefined)
    return {
      by: "stop",
      cause: named([attempt.stopString]),
      byClient: true,
      ...placeOfCut(trial, LONGEST_MARKER),
    };
  // A turn that ends at its own end token has not been cut.
  const strings = stopStringsOf(subject.request).filter((text) => !format?.endTokens.includes(text));
  if (attempt.endedByModel || trial.observed.author === "script" || strings.length === 0) return undefined;
  const place = placeOfCut(trial, 0);
  return place.insideCall ? { by: "stop", cause: named(strings), byClient: false, ...place } : undefined;
}

export function findOutputCut(trial: Trial, reachedLimit: boolean): OutputCut | undefined {
  if (trial.attempt.rawUnfinished) return undefined;
  return reachedLimit && trial.attempt.stopString === undefined ? cutByLimit(trial) : cutByStopString(trial);
}
