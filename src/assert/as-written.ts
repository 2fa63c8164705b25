// What the rules on the next turn must know of the raw output of this one.
import type { Finding } from "../core/result.js";
import type { Misreading } from "./conversations.js";
import { diffReply } from "./diff.js";
import type { RuleContext } from "./rule-context.js";
import { propertiesOf } from "./rules/index.js";

/** A reply that the server got wrong goes back into the next prompt as the server gave it. */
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

/** For each call in the raw output, the id that the model wrote. The reference parser makes one up for the others. */
export function readWrittenIds({ reading, attempt }: RuleContext): (string | null)[] | undefined {
  if (!reading) return undefined;
  const syntax = reading.spans
    .filter(({ type }) => type === "marker" || type === "name")
    .map(({ start, end }) => attempt.raw?.slice(start, end))
    .join("");
  return reading.reply.calls.map(({ id }) => (id !== null && syntax.includes(id) ? id : null));
}
