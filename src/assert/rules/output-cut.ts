import { quote } from "../../model/quote.js";
import { toolChoiceOf } from "../../model/request.js";
import type { OutputCut } from "../output-cut.js";
import type { Rule, Trial } from "../trial.js";
import { RAISE_LIMIT } from "./advice.js";

const CONTEXT = 40;

export const adviceOnCut = ({ by }: OutputCut): string =>
  by === "limit" ? RAISE_LIMIT : "Send no stop string that a call can hold, or none at all beside tools.";

/** The output ended before a call that `tool_choice` demands, and might have gone on to one. */
export const cutBeforeRequiredCall = ({ cut, subject, attempt, reading }: Trial): boolean =>
  cut !== undefined &&
  toolChoiceOf(subject.request).mode === "required" &&
  attempt.reply?.calls.length === 0 &&
  !attempt.builtInCalls &&
  !reading?.reply.calls.length;

export const outputCut: Rule = {
  id: "output-cut",
  check(trial) {
    const { cut, attempt } = trial;
    if (!cut || !(cut.insideCall || cutBeforeRequiredCall(trial))) return [];
    const { by, cause, byClient, insideCall, malformation } = cut;
    const ended = by === "stop" && !byClient ? "may have ended" : "ended";
    const place = insideCall ? "inside a call" : "before the call that tool_choice demands";
    // The reply tells a client of a token limit, and hides a stop string from it.
    const breaksAgent = by === "stop" && !malformation?.intentClear;
    const { raw } = attempt;
    const quotes = raw === undefined ? [] : [quote("raw", raw, Math.max(0, raw.length - CONTEXT))];
    const ruleInsideCall = malformation ? "malformed-output" : "arguments-invalid-json";
    return [
      {
        severity: breaksAgent ? "error" : "warning",
        layer: byClient ? "client" : "unknown",
        message: `${cause} ${ended} the output ${place}.`,
        evidence: { offset: malformation?.offset ?? raw?.length, quotes },
        next: adviceOnCut(cut),
        former_rule: insideCall ? ruleInsideCall : "tool-choice-ignored",
      },
    ];
  },
};
