// What makes two findings the same fault, when the case or the build is another.
import { type Finding, type Result, ruleIdsOf } from "../../model/result.js";

/** A message without what changes as a case shrinks: offsets, counts, quoted output and a server's last log lines. */
export function gistOf(message: string): string {
  return message
    .replace(/ \(and \d+ more\)/, "")
    .replace(/(ended by SIG\w+|exited with code \d+).*/s, "$1")
    .replace(/(at pos \d+: ?.?).*/su, "$1")
    .replace(/(?<=: |\blast read: )['"{].*/s, "")
    .replace(/(?<!HTTP \d*)\d+/g, "#");
}

export const symptomOf = ({ rule, layer, message }: Finding): string => `${rule} ${layer} ${gistOf(message)}`;

/** `words` are a rule id or a part of a message. */
export const mentions = (finding: Finding, words: string): boolean =>
  ruleIdsOf(finding).some((id) => `${id} ${finding.message}`.toLowerCase().includes(words.toLowerCase()));

/** The first error that follows from no other. With `words`, the first finding that has them, even a warning. */
export function mainFinding({ findings, case: id }: Result, words?: string): Finding | undefined {
  if (words !== undefined) return findings.find((finding) => mentions(finding, words));
  const errors = findings.filter(({ severity }) => severity === "error");
  return errors.find(({ caused_by }) => caused_by?.case !== id) ?? errors[0];
}

/** A result in a few words, such as `fail: call-in-reasoning`. */
export function outcomeOf(result: Result): string {
  const why = result.status === "pass" ? undefined : (mainFinding(result)?.rule ?? result.reason);
  return why ? `${result.status}: ${why}` : result.status;
}

/** Between builds, the rule decides. But an error is known only by its words, whichever status it comes with. */
export function kindOf({ rule, message, evidence }: Finding): string {
  if (!evidence.quotes?.some((quote) => quote.in === "error")) return rule;
  return `${rule} ${gistOf(message.replace(/^HTTP \d+/, "").replace(/ at pos .*/s, ""))}`;
}
