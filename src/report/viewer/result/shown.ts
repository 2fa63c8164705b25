import { callValue } from "../../../core/expectation.js";
import type { AttemptResult, Finding, Layer } from "../../../core/result.js";
import { fold } from "../../folding.js";
import type { Entry, PageResult } from "../../page/entry.js";
import type { Written } from "../analysis/span-map.js";
import type { Run } from "../data/run.js";
import { toneOfFinding } from "../parts/status.js";

/** What each view of a result is given. */
export interface Shown {
  run: Run;
  entry: Entry;
  /** The same case on each target. */
  siblings: Entry[];
  result: PageResult;
  /** The attempt that the user is looking at. */
  attempt?: AttemptResult;
}

/** First faults, each before its consequences. */
export const byImportance = (result: PageResult): Finding[] =>
  fold(result).flatMap(({ finding, consequences }) => [finding, ...consequences]);

/** The first faults that put blame on a layer: the errors, or the warnings if there is no error. */
export function blaming(result: PageResult): Finding[] {
  const first = fold(result)
    .map(({ finding }) => finding)
    .filter(({ expected }) => !expected);
  return first.filter(({ severity }) => severity === first[0]?.severity);
}

export const LAYERS: [layer: Layer, product: string][] = [
  ["client", "request"],
  ["template", "prompt"],
  ["model", "raw output"],
  ["server", "reply"],
];

/** The attempt that shows the first fault. */
export function faultyAttempt(result: PageResult, among = result.attempts): AttemptResult | undefined {
  const modes = byImportance(result).flatMap(({ attempts = [] }) => attempts);
  return modes.map((mode) => among.find((attempt) => attempt.mode === mode)).find(Boolean) ?? among[0];
}

/** An attempt's raw output with its reading. A blocked attempt said less than the script, which is shown instead. */
export function readWrittenOutput(result: PageResult, attempt?: AttemptResult): Written | undefined {
  const own = attempt?.raw !== undefined && result.status !== "blocked";
  const raw = own ? attempt.raw : result.raw;
  if (typeof raw !== "string") return undefined;
  const reading = result.readings?.[own ? result.attempts.indexOf(attempt) : 0];
  const calls = reading?.calls?.map(callValue);
  if (own) return { raw, spans: reading?.spans, calls };
  // Results from a file may have no reading, and then the expectation is the best guess at one.
  return { raw, spans: result.spans, calls: calls ?? result.expected?.tool_calls ?? undefined };
}

export const whyNoDetail = ({ detail }: Entry, what: string): string =>
  detail === "dropped"
    ? `This page had no room for ${what}. Rerun this result alone to see it.`
    : `The results that this page was made from do not hold ${what}. Rerun this result to see it.`;

/** A sign that stands at one place in a text. */
export interface Pin {
  offset: number;
  label: string;
  tone: string;
}

const PIN_LABELS = new Map([
  ["malformed-output", "malformed here"],
  ["output-cut", "cut here"],
]);

export function locateFault({ blocked_at, findings }: PageResult, attempt?: AttemptResult): Pin | undefined {
  if (blocked_at !== undefined) return { offset: blocked_at, label: "refused here", tone: "blocked" };
  const finding = findings.find((each) => PIN_LABELS.has(each.rule) && showsIn(each, attempt));
  const offset = finding?.evidence.offset;
  return finding && offset !== undefined
    ? { offset, label: PIN_LABELS.get(finding.rule) ?? "", tone: toneOfFinding(finding) }
    : undefined;
}

/** By the path of a field. With no raw output to trace, these show where a finding lies in the reply. */
export function replyPins(result: PageResult, attempt?: AttemptResult): Map<string, Pin> {
  const pins = blaming(result)
    .filter((finding) => showsIn(finding, attempt))
    .flatMap((finding) =>
      (finding.evidence.quotes ?? []).map(({ in: path, offset }): [string, Pin] => [
        path,
        { offset, label: finding.rule, tone: toneOfFinding(finding) },
      ]),
    );
  return new Map(pins.reverse());
}

export const showsIn = ({ attempts }: Finding, attempt?: AttemptResult): boolean =>
  !attempts || attempts.includes(attempt?.mode ?? "");
