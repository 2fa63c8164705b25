// What the page holds of a result: an entry that is always read, and two texts that are decoded on demand.

import type { Detail } from "../../core/detail.js";
import { readHistory } from "../../core/history.js";
import type { Finding, Result } from "../../core/result.js";
import { clip } from "../../util/text.js";
import { fold } from "../folding.js";

/** Where a text is stored. */
export type Place = [block: number, index: number];

/** A first fault of a result. */
export interface Fault
  extends Pick<
    Finding,
    "rule" | "layer" | "fingerprint" | "severity" | "message" | "expected" | "known" | "caused_by"
  > {
  /** The rules of its consequences. */
  leadsTo?: string[];
}

/** Enough to list, count, filter and search. A place is absent where the page had no room for the text. */
export interface Entry
  extends Pick<
    Result,
    "case" | "target" | "status" | "title" | "tags" | "format" | "conversation" | "turn" | "baseline" | "rate"
  > {
  faults: Fault[];
  /** Only of a result that was not run. */
  reason?: string;
  /** The tools that the reply calls. */
  calls?: string[];
  result?: Place;
  /** `dropped` tells a detail that found no room from one that was never there. */
  detail?: Place | "dropped";
}

/** A message that the client added since the reply before. */
export interface Heard {
  role: string;
  text: string;
  answers?: string;
}

/** A result, with the little of its detail that the span map and the conversation need. */
export interface PageResult extends Omit<Result, "detail"> {
  readings?: Detail["readings"];
  heard?: Heard[];
}

const MESSAGE_LENGTH = 200;
const HEARD_LENGTH = 2000;

export function toEntry(result: Result): Entry {
  const { target, status, title, tags, format, conversation, turn, baseline, rate, reply } = result;
  const faults = fold(result).map(({ finding, consequences }): Fault => {
    const { rule, layer, fingerprint, severity, expected, known, caused_by } = finding;
    const leadsTo = consequences.length > 0 ? [...new Set(consequences.map((each) => each.rule))] : undefined;
    const message = clip(finding.message, MESSAGE_LENGTH);
    return { rule, layer, fingerprint, severity, message, expected, known, caused_by, leadsTo };
  });
  const names = reply?.tool_calls?.map((call) => clip(call.function.name, MESSAGE_LENGTH));
  const calls = names && [...new Set(names)];
  return {
    case: result.case,
    target,
    status,
    title,
    tags,
    format,
    conversation,
    turn,
    baseline,
    rate,
    faults,
    reason: status === "skip" || status === "error" ? clip(result.reason ?? "", MESSAGE_LENGTH) : undefined,
    calls,
  };
}

export function toPageResult({ detail, ...result }: Result): PageResult {
  const history = detail && result.conversation !== undefined ? readHistory(detail.request) : undefined;
  const heard = history
    ?.slice(history.findLastIndex(({ role }) => role === "assistant") + 1)
    .map(({ role, text, answers }) => ({ role, text: clip(text, HEARD_LENGTH), answers }));
  return { ...result, readings: detail?.readings, heard };
}
