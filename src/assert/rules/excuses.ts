// What holds several rules back from blaming a layer: a prompt or an output that was cut, and a reading that may be wrong.
import { findDroppedMessages } from "../dropped-messages.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { adviceFor, compareRawOutput } from "./advice.js";
import { adviceOnCut } from "./output-cut.js";

/** The rule, but not for a prompt that was cut. The template never saw what that lacks. */
export const unlessPromptCut = ({ check, ...rule }: Rule): Rule => ({
  ...rule,
  check: (context, contexts) => (findDroppedMessages(context).length > 0 ? [] : check(context, contexts)),
});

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

const COMPARE = compareRawOutput(
  "The format was derived from the template, which does not write this output in just this way. Compare the raw output with the reply.",
);

function withoutBlame(rule: Rule, verdict: Verdict): Verdict {
  if (verdict.layer !== "server" && verdict.layer !== "model") return verdict;
  const severity = rule.restsOnReading ? "warning" : verdict.severity;
  return { ...verdict, severity, layer: "unknown", advice: [COMPARE] };
}

/** For a rule that decides the layer by the reference parser's reading. A derived format is sure only of what its template writes. */
export const blamingOnlyIfSure = (rule: Rule): Rule => ({
  ...rule,
  check(context, contexts) {
    const verdicts = rule.check(context, contexts);
    return context.readingInDoubt ? verdicts.map((verdict) => withoutBlame(rule, verdict)) : verdicts;
  },
});
