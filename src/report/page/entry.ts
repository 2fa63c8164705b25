// What the page holds of a result: an entry that is always read, and two texts that are decoded on demand.

import type { Detail } from "../../core/detail.js";
import { readHistory } from "../../core/history.js";
import type { AssistantMessage } from "../../core/reply.js";
import type { Finding, Result } from "../../core/result.js";
import { clip } from "../../util/text.js";
import { type Folded, fold } from "../folding.js";
import { findKnownFault } from "../known-fault.js";

/** Where a text is stored. */
export type Place = [block: number, index: number];

/** A first fault of a result. */
export interface Fault
  extends Pick<
    Finding,
    "rule" | "layer" | "fingerprint" | "severity" | "message" | "expected" | "known" | "caused_by"
  > {
  /** The name of the engine's known fault that it looks like. */
  knownAs?: string;
  /** The rules of its consequences. */
  leadsTo?: string[];
  /** Their messages, for the search. */
  effects?: string[];
}

/** Enough to list, count, filter and search. A place is absent where the page had no room for the text. */
export interface Entry
  extends Pick<
    Result,
    | "case"
    | "target"
    | "status"
    | "reason"
    | "title"
    | "tags"
    | "format"
    | "conversation"
    | "turn"
    | "usage"
    | "baseline"
    | "fixed"
    | "unchecked"
    | "rate"
  > {
  faults: Fault[];
  /** The adapters that changed the exchange, and `repair`. */
  changedBy?: string[];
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
  /** Where `text` is only its start: its place in the request, which has the rest. */
  cutFrom?: number;
}

/** A result, with the little of its detail that the span map and the conversation need. */
export interface PageResult extends Omit<Result, "detail"> {
  readings?: Detail["readings"];
  heard?: Heard[];
  /** The calls that `--repair` gave the client in place of the server's. */
  repairedCalls?: AssistantMessage["tool_calls"];
  /** The rules of its findings that show best beside the other turns. */
  overTurns?: string[];
}

const MESSAGE_LENGTH = 400;
const HEARD_LENGTH = 2000;

const distinctAndClipped = (texts: string[] = []): string[] | undefined =>
  texts.length > 0 ? [...new Set(texts.map((text) => clip(text, MESSAGE_LENGTH)))] : undefined;

function toFault({ finding, consequences }: Folded): Fault {
  const { rule, layer, fingerprint, severity, expected, known, caused_by } = finding;
  return {
    rule,
    layer,
    fingerprint,
    severity,
    message: clip(finding.message, MESSAGE_LENGTH),
    expected,
    known,
    caused_by,
    knownAs: findKnownFault(finding)?.name,
    leadsTo: distinctAndClipped(consequences.map((each) => each.rule)),
    effects: distinctAndClipped(consequences.map((each) => each.message)),
  };
}

export function toEntry(result: Result): Entry {
  const { target, status, reason, title, tags, format, conversation, turn, usage, baseline, fixed, rate } =
    result;
  return {
    case: result.case,
    target,
    status,
    reason: reason && clip(reason, MESSAGE_LENGTH),
    title,
    tags,
    format,
    conversation,
    turn,
    usage,
    baseline,
    fixed,
    unchecked: result.unchecked,
    rate,
    faults: fold(result).map(toFault),
    changedBy: distinctAndClipped(result.changes?.map(({ adapter }) => adapter)),
    calls: distinctAndClipped(result.reply?.tool_calls?.map((call) => call.function.name)),
  };
}

function listHeard({ request }: Detail): Heard[] {
  const history = readHistory(request);
  const first = history.findLastIndex(({ role }) => role === "assistant") + 1;
  return history.slice(first).map(({ role, text, answers }, index) => ({
    role,
    text: clip(text, HEARD_LENGTH),
    answers,
    cutFrom: text.length > HEARD_LENGTH ? first + index : undefined,
  }));
}

export function toPageResult({ detail, ...result }: Result): PageResult {
  const heard = detail && result.conversation !== undefined ? listHeard(detail) : undefined;
  const isRepaired = result.changes?.some(({ adapter }) => adapter === "repair");
  const repairedCalls = isRepaired ? detail?.client?.reply?.tool_calls : undefined;
  return { ...result, readings: detail?.readings, heard, repairedCalls };
}
