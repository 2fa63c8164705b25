// What the other two APIs hide of a reply that a token limit has ended.
import type { Rule, Trial } from "../trial.js";

const CHECK_LIMIT =
  "The model stopped early, or the server's --n-predict cut it short, which this API does not report. Check that flag.";

/** On the Responses API, llama-server does not say when its own limit has ended an output. */
function mayBeCut({ subject, observed, attempt, reading }: Trial): boolean {
  if (subject.api !== "responses" || observed.author !== "model" || !reading) return false;
  const { reply, malformations } = reading;
  const end = attempt.raw?.trimEnd().length ?? 0;
  const onlyThought = reply.reasoning !== "" && !reply.content.trim() && reply.calls.length === 0;
  return (
    reply.finishReason !== "length" && (onlyThought || malformations.some(({ offset }) => offset >= end))
  );
}

/** The rule, but without blaming the model for an output that may only be unfinished. */
export const unlessCut = ({ id, check }: Rule): Rule => ({
  id,
  check: (trial, trials) =>
    check(trial, trials).map((verdict) =>
      verdict.layer === "model" && mayBeCut(trial)
        ? { ...verdict, layer: "unknown", next: CHECK_LIMIT }
        : verdict,
    ),
});

/** The rule, but not for a cut call of the Messages API: a whole message has no way to hold half an object. */
export const unlessHalfCall = ({ id, check }: Rule): Rule => ({
  id,
  check(trial, trials) {
    const { reply } = trial.attempt;
    const halfCall =
      trial.subject.api === "messages" && reply?.finishReason === "length" && reply.calls.length > 0;
    return halfCall ? [] : check(trial, trials);
  },
});
