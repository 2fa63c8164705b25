// What counts against a set-up, and what it takes for a change to count as a cure.

import { diffReply } from "../../assert/diff.js";
import type { Expectation } from "../../core/expectation.js";
import type { AttemptResult } from "../../core/result.js";
import { type Finding, fingerprintOf, hasVerdict, type Result } from "../../core/result.js";
import { fold } from "../../report/folding.js";
import type { Probe } from "./inquiry.js";
import type { Trial } from "./trials.js";

/** What these report is missing from the prompt. */
export const LOSSES = ["prompt-mismatch", "reasoning-dropped"];

/** These blame the server for letting the model write the output. */
const UNCONSTRAINED = ["response-format-ignored", "tool-choice-ignored"];

/** The output was the fault, and the server's grammar now forbids it. */
export const forbidsBadOutput = ({ probe: { data }, result }: Trial): boolean =>
  result.status === "blocked" && (data.promoted_for?.every((rule) => UNCONSTRAINED.includes(rule)) ?? false);

export interface Fault {
  probe: Probe;
  /** The same for one fault under another set-up. */
  key: string;
  message: string;
  /** Absent where no rule applies, as when the server lacks the API. */
  finding?: Finding;
}

export const onceEach = (findings: readonly Finding[]): Finding[] =>
  findings.filter(
    (finding, index) =>
      findings.findIndex((other) => fingerprintOf(other) === fingerprintOf(finding)) === index,
  );

/** Without those that follow from another. */
export const listErrors = (result: Result): Finding[] =>
  fold(result)
    .map(({ finding }) => finding)
    .filter(({ severity }) => severity === "error");

export const toFault = (probe: Probe, finding: Finding): Fault => ({
  probe,
  finding,
  key: fingerprintOf(finding),
  message: finding.message,
});

export function listFaults(trial: Trial): Fault[] {
  const { probe, result, lacksRoute } = trial;
  if (forbidsBadOutput(trial)) return [];
  const errors = listErrors(result).map((finding) => toFault(probe, finding));
  // An output that the doctor made up may be refused fairly. One that the user gave is meant to get through.
  const isStopped =
    lacksRoute || (result.status === "blocked" && probe.origin !== undefined && !probe.hasPassed);
  return errors.length === 0 && isStopped
    ? [{ probe, key: result.status, message: result.reason ?? "" }]
    : errors;
}

export const NOTHING_RAN = "nothing-ran";

/** A wrong flag can keep the server from starting, or every message out of the prompt. */
export function findStandstill(trials: readonly Trial[]): Fault[] {
  const [first] = trials;
  if (!first || trials.some((trial) => wasJudged(trial) || forbidsBadOutput(trial))) return [];
  return [{ probe: first.probe, key: NOTHING_RAN, message: first.result.reason ?? "" }];
}

export const wasJudged = ({ result }: Trial): boolean => hasVerdict(result.status);

function gives(expected: Expectation, { reply }: AttemptResult): boolean {
  const calls = reply?.tool_calls?.map(({ id, function: call }) => ({ id, ...call })) ?? [];
  const given = { content: reply?.content ?? "", reasoning: "", calls, finishReason: null };
  return diffReply(expected, given).length === 0;
}

/** Compares directly, since a flag can switch off the very rule that would notice. */
export function givesExpected({ result, probe }: Trial, { result: before }: Pick<Trial, "result">): boolean {
  const { tool_calls, content } = before.expected ?? result.expected ?? {};
  if (probe.data.output === undefined) return true;
  const expected = tool_calls?.length ? { tool_calls } : { tool_calls, content };
  return result.attempts.every((attempt) => gives(attempt.expected ?? expected, attempt));
}

export const carriesCall = (trial: Trial): boolean =>
  trial.result.attempts.some(({ reply }) => reply?.tool_calls?.length) && givesExpected(trial, trial);

export const listLosses = ({ findings }: Result): Finding[] =>
  findings.filter(({ rule }) => LOSSES.includes(rule));

/** Whether the prompt lacks something that it had before the change. A refused request had no prompt, and a tool that was missing no details. */
export function losesMore({ result }: Trial, { result: before }: Trial): boolean {
  if (before.detail?.prompt === undefined || listLosses(before).some(({ severity }) => severity === "error"))
    return false;
  const known = listLosses(before).map(fingerprintOf);
  return listLosses(result).some((loss) => !known.includes(fingerprintOf(loss)));
}
