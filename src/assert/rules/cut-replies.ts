// Rules on a reply that a token limit or a stop string has ended, which an API may hide.

import type { Rule, Trial, Verdict } from "../trial.js";
import { adviceFor } from "./advice.js";
import { adviceOnCut } from "./output-cut.js";

/** On the Responses API, a server may not say when its own limit has ended an output. */
function mayBeCut({ subject, observed, attempt, reading }: Trial): boolean {
  if (subject.api !== "responses" || observed.author !== "model" || !reading) return false;
  const { reply, malformations } = reading;
  const end = attempt.raw?.trimEnd().length ?? 0;
  const onlyThought = reply.reasoning !== "" && !reply.content.trim() && reply.calls.length === 0;
  return (
    reply.finishReason !== "length" && (onlyThought || malformations.some(({ offset }) => offset >= end))
  );
}

function excuseModel(verdict: Verdict, trial: Trial): Verdict {
  const { cut, attempt, reading } = trial;
  if (verdict.layer !== "model") return verdict;
  // What the model got wrong well before the cut is still its own.
  const atEnd = (verdict.evidence.offset ?? Infinity) >= (attempt.raw?.trimEnd().length ?? 0);
  const unfinished = cut?.insideCall || (cut?.by === "stop" && !reading?.reply.calls.length);
  if (cut && unfinished && atEnd)
    return { ...verdict, layer: cut.byClient ? "client" : "unknown", advice: [adviceOnCut(cut)] };
  return mayBeCut(trial)
    ? { ...verdict, layer: "unknown", advice: adviceFor(trial, "raise-server-limit") }
    : verdict;
}

/** The rule, but without blaming the model for an output that may only be unfinished. */
export const unlessCut = ({ check, ...rule }: Rule): Rule => ({
  ...rule,
  check: (trial, trials) => check(trial, trials).map((verdict) => excuseModel(verdict, trial)),
});

/** The rule, but not for a cut call of the Messages API: a whole message has no way to hold half an object. */
export const unlessHalfCall = ({ check, ...rule }: Rule): Rule => ({
  ...rule,
  check(trial, trials) {
    const { reply } = trial.attempt;
    const halfCall =
      trial.subject.api === "messages" && reply?.finishReason === "length" && reply.calls.length > 0;
    return halfCall ? [] : check(trial, trials);
  },
});
