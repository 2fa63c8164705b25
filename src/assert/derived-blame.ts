// A derived format is sure only of what its template writes. Of any other output, our reading may be the wrong one.
import type { Rule, Verdict } from "./rule-context.js";
import { investigate } from "./rules/advice.js";

const COMPARE = investigate(
  "compare-raw-output",
  "The format was derived from the template, which does not write this output in just this way. Compare the raw output with the reply.",
);

function withoutBlame(rule: Rule, verdict: Verdict): Verdict {
  if (verdict.layer !== "server" && verdict.layer !== "model") return verdict;
  const severity = rule.restsOnReading ? "warning" : verdict.severity;
  return { ...verdict, severity, layer: "unknown", advice: [COMPARE] };
}

/** For a rule that decides the layer by the reference parser's reading. */
export const blamingOnlyIfSure = (rule: Rule): Rule => ({
  ...rule,
  check(context, contexts) {
    const verdicts = rule.check(context, contexts);
    return context.readingInDoubt ? verdicts.map((verdict) => withoutBlame(rule, verdict)) : verdicts;
  },
});
