// Rules on a reply that a token limit or a stop string has ended, which an API may hide.

import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { adviceFor } from "./advice.js";
import { adviceOnCut } from "./output-cut.js";

/** On the Responses API, a server may not say when its own limit has ended an output. */
function mayBeCut({ subject, observed, attempt, reading }: RuleContext): boolean {
  if (subject.api !== "responses" || observed.author !== "model" || !reading) return false;
  const { reply, malformations } = reading;
  const end = attempt.raw?.trimEnd().length ?? 0;
  const onlyThought = reply.reasoning !== "" && !reply.content.trim() && reply.calls.length === 0;
  return (
    reply.finishReason !== "length" && (onlyThought || malformations.some(({ offset }) => offset >= end))
  );
}

function excuseModel(verdict: Verdict, context: RuleContext): Verdict {
  const { cut, attempt, reading } = context;
  if (verdict.layer !== "model") return verdict;
  // What the model got wrong well before the cut is still its own.
  const atEnd = (verdict.evidence.offset ?? Infinity) >= (attempt.raw?.trimEnd().length ?? 0);
  const unfinished = cut?.insideCall || (cut?.by === "stop" && !reading?.reply.calls.length);
  if (cut && unfinished && atEnd)
    return { ...verdict, layer: cut.byClient ? "client" : "unknown", advice: [adviceOnCut(cut)] };
  return mayBeCut(context)
    ? { ...verdict, layer: "unknown", advice: adviceFor(context, "raise-server-limit") }
    : verdict;
}

/** The rule, but without blaming the model for an output that may only be unfinished. */
export const unlessCut = ({ check, ...rule }: Rule): Rule => ({
  ...rule,
  check: (context, contexts) => check(context, contexts).map((verdict) => excuseModel(verdict, context)),
});

/** The rule, but not for a cut call of the Messages API: a whole message has no way to hold half an object. */
export const unlessHalfCall = ({ check, ...rule }: Rule): Rule => ({
  ...rule,
  check(context, contexts) {
    const { reply } = context.attempt;
    const halfCall =
      context.subject.api === "messages" && reply?.finishReason === "length" && reply.calls.length > 0;
    return halfCall ? [] : check(context, contexts);
  },
});
