// What the server lost when it converted a request to chat never reached the template.
import { historyOf, type PastMessage } from "../../model/history.js";
import type { Attempt } from "../../model/observation.js";
import { skeleton } from "./skeleton.js";

/** False where the conversion is not known. */
export function convertedLacksReasoning({ converted }: Attempt, reasoning: string): boolean {
  if (!converted) return false;
  const kept = historyOf(converted).map((turn) => turn.reasoning + turn.text);
  return !skeleton(kept.join("")).includes(skeleton(reasoning));
}

/** Whether the text, the reasoning or a call of a turn is gone. False where the conversion is not known. */
export function convertedLacksTurn(
  attempt: Attempt,
  { role, text, reasoning, calls, answers }: PastMessage,
): boolean {
  if (!attempt.converted) return false;
  const turns = historyOf(attempt.converted);
  const texts = turns.filter((turn) => role !== "tool" || turn.answers === answers).map((turn) => turn.text);
  const keptCalls = turns.flatMap((turn) => turn.calls);
  const callIsKept = ({ id, name, arguments: sent }: PastMessage["calls"][number]): boolean =>
    keptCalls.some(
      (kept) => kept.id === id && kept.name === name && skeleton(kept.arguments) === skeleton(sent),
    );
  return (
    !skeleton(texts.join("")).includes(skeleton(text)) ||
    convertedLacksReasoning(attempt, reasoning) ||
    !calls.every(callIsKept)
  );
}
