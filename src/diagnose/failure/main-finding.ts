// The finding of a result that minimize, bisect and export go after.
import type { Finding, Result } from "../../core/result.js";

/** `words` are a rule id or a part of a message. */
const mentions = (finding: Finding, words: string): boolean =>
  `${finding.rule} ${finding.message}`.toLowerCase().includes(words.toLowerCase());

/** The first error that follows from no other. With `words`, the first finding that has them, even a warning. */
export function mainFinding({ findings, case: id }: Result, words?: string): Finding | undefined {
  if (words !== undefined) return findings.find((finding) => mentions(finding, words));
  const errors = findings.filter(({ severity }) => severity === "error");
  return errors.find(({ caused_by }) => caused_by?.case !== id) ?? errors[0];
}

/** A result in a few words, such as `fail: call-in-reasoning`. */
export function describeOutcome(result: Result): string {
  const why = result.status === "pass" ? undefined : (mainFinding(result)?.rule ?? result.reason);
  return why ? `${result.status}: ${why}` : result.status;
}
