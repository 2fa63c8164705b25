// What the server lost when it converted a request to chat never reached the template.
import type { Loss } from "../../core/engine-traits.js";
import { type PastMessage, readHistory } from "../../core/history.js";
import type { Attempt } from "../../core/observation.js";
import { alphanumeric } from "../../util/text.js";
import type { RuleContext } from "../rule-context.js";

/** False where the conversion is not known. */
export function convertedLacksReasoning({ converted }: Attempt, reasoning: string): boolean {
  if (!converted) return false;
  const kept = readHistory(converted).map((turn) => turn.reasoning + turn.text);
  return !alphanumeric(kept.join("")).includes(alphanumeric(reasoning));
}

/** Whether the text, the reasoning or a call of a turn is gone. False where the conversion is not known. */
export function convertedLacksTurn(
  attempt: Attempt,
  { role, text, reasoning, calls, answers }: PastMessage,
): boolean {
  if (!attempt.converted) return false;
  const turns = readHistory(attempt.converted);
  const texts = turns.filter((turn) => role !== "tool" || turn.answers === answers).map((turn) => turn.text);
  const keptCalls = turns.flatMap((turn) => turn.calls);
  const callIsKept = ({ id, name, arguments: sent }: PastMessage["calls"][number]): boolean =>
    keptCalls.some(
      (kept) => kept.id === id && kept.name === name && alphanumeric(kept.arguments) === alphanumeric(sent),
    );
  return (
    !alphanumeric(texts.join("")).includes(alphanumeric(text)) ||
    convertedLacksReasoning(attempt, reasoning) ||
    !calls.every(callIsKept)
  );
}

/** What the server's conversion of this request loses. Where that was not seen, it is what one version is known to lose. */
export function conversionLosses({ subject, observed, attempt: { converted } }: RuleContext): Loss[] {
  const { api, native } = subject;
  const losses = native ? (observed.engine.conversion?.losses(api, native) ?? []) : [];
  return losses
    .filter(({ ofMedia }) => !ofMedia || observed.author !== "script")
    .filter(({ showsIn }) => !converted || showsIn(converted));
}
