// What counts against a set-up, and what it takes for a change to count as a cure.

import { diffReply } from "../../assert/diff.js";
import { propertiesOf } from "../../assert/rules/index.js";
import type { Expectation } from "../../core/expectation.js";
import {
  type AttemptResult,
  type Finding,
  fingerprintOf,
  hasVerdict,
  type Result,
} from "../../core/result.js";
import { fold } from "../../report/folding.js";
import { groupBy } from "../../util/group-by.js";
import type { TestRequest } from "./question.js";
import type { TestedRequest } from "./request-runner.js";

/** The output was the fault, and the server's grammar now forbids it. */
export const forbidsBadOutput = ({ test: { data }, result }: TestedRequest): boolean =>
  result.status === "blocked" &&
  (data.promoted_for?.every((rule) => propertiesOf(rule).findsUnconstrainedOutput) ?? false);

export interface Fault {
  test: TestRequest;
  /** The same for one fault under another set-up. */
  key: string;
  message: string;
  /** Absent where no rule applies, as when the server lacks the API. */
  finding?: Finding;
}

export const firstOfEach = <Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] =>
  [...groupBy(items, keyOf).values()].flatMap((same) => same.slice(0, 1));

export const distinctFindings = (findings: readonly Finding[]): Finding[] =>
  firstOfEach(findings, fingerprintOf);

/** Without those that follow from another. */
export const listErrors = (result: Result): Finding[] =>
  fold(result)
    .map(({ finding }) => finding)
    .filter(({ severity }) => severity === "error");

export const toFault = (test: TestRequest, finding: Finding): Fault => ({
  test,
  finding,
  key: fingerprintOf(finding),
  message: finding.message,
});

/** A run holds no empty reply against a live server. But an agent that gets nothing else does not work. */
const listEmptyReplies = ({ status, findings }: Result): Finding[] =>
  findings
    .filter(({ rule }) => status === "skip" && rule === "empty-reply")
    .map((finding) => ({ ...finding, severity: "error" }));

export function listFaults(ran: TestedRequest): Fault[] {
  const { test, result, lacksRoute } = ran;
  if (forbidsBadOutput(ran)) return [];
  const errors = [...listErrors(result), ...listEmptyReplies(result)].map((finding) =>
    toFault(test, finding),
  );
  // An output that the doctor made up may be refused fairly. One that the user gave is meant to get through.
  const isStopped =
    lacksRoute || (result.status === "blocked" && test.origin !== undefined && !test.hasPassed);
  return errors.length === 0 && isStopped
    ? [{ test, key: result.status, message: result.reason ?? "" }]
    : errors;
}

export const NOTHING_RAN = "nothing-ran";

/** A wrong flag can keep the server from starting, or every message out of the prompt. */
export function findStandstill(tested: readonly TestedRequest[]): Fault[] {
  const [first] = tested;
  if (!first || tested.some((ran) => wasJudged(ran) || forbidsBadOutput(ran))) return [];
  return [{ test: first.test, key: NOTHING_RAN, message: first.result.reason ?? "" }];
}

export const wasJudged = ({ result }: TestedRequest): boolean => hasVerdict(result.status);

function gives(expected: Expectation, { reply }: AttemptResult): boolean {
  const calls = reply?.tool_calls?.map(({ id, function: call }) => ({ id, ...call })) ?? [];
  const given = { content: reply?.content ?? "", reasoning: "", calls, finishReason: null };
  return diffReply(expected, given).length === 0;
}

/** Compares directly, since a flag can switch off the very rule that would notice. */
export function givesExpected(
  { result, test }: TestedRequest,
  { result: before }: Pick<TestedRequest, "result">,
): boolean {
  const { tool_calls, content } = before.expected ?? result.expected ?? {};
  if (test.data.output === undefined) return true;
  const expected = tool_calls?.length ? { tool_calls } : { tool_calls, content };
  return result.attempts.every((attempt) => gives(attempt.expected ?? expected, attempt));
}

export const carriesCall = (ran: TestedRequest): boolean =>
  ran.result.attempts.some(({ reply }) => reply?.tool_calls?.length) && givesExpected(ran, ran);

export const listLosses = ({ findings }: Result): Finding[] =>
  findings.filter(({ rule }) => propertiesOf(rule).findsPromptLoss);

/** Whether the prompt lacks something that it had before the change. A refused request had no prompt, and a tool that was missing no details. */
export function losesMore({ result }: TestedRequest, { result: before }: TestedRequest): boolean {
  if (before.detail?.prompt === undefined || listLosses(before).some(({ severity }) => severity === "error"))
    return false;
  const known = listLosses(before).map(fingerprintOf);
  return listLosses(result).some((loss) => !known.includes(fingerprintOf(loss)));
}
