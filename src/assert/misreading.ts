// A reply that the server got wrong goes back into the next prompt as the server gave it.
import type { Finding } from "../core/result.js";
import type { Misreading } from "./conversations.js";
import { diffReply } from "./diff.js";
import type { RuleContext } from "./rule-context.js";
import { propertiesOf } from "./rules/index.js";

export function findMisreading(context: RuleContext, findings: Finding[]): Misreading | undefined {
  const { subject, attempt, reading, reference } = context;
  if (!attempt.reply || !reading || !reference) return undefined;
  const differences = diffReply({ ...reference, finish_reason: undefined }, attempt.reply);
  if (differences.length === 0) return undefined;

  const onlyArguments = differences.every(({ path }) => /^tool_calls\[\d+\]\.arguments/.test(path));
  const firstName = reading.spans.find(({ type }) => type === "name");
  const finding = findings.find(
    ({ rule, layer }) => layer === "server" && propertiesOf(rule).findsMisreading,
  );
  return {
    from: onlyArguments ? (firstName?.end ?? 0) : 0,
    cause: finding && { case: subject.id, rule: finding.rule },
  };
}
