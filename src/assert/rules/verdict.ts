import type { Advice, Fault } from "../../core/fault.js";
import type { Quote } from "../../core/quote.js";
import type { Reply } from "../../core/reply.js";
import type { Layer } from "../../core/result.js";
import type { RuleContext, Verdict } from "../rule-context.js";

/** Whose fault it is, and what to do about it. */
export type Blame = [layer: Layer, advice: Advice | Advice[]];

export const BY_RAW_OUTPUT = "by the raw output";

export const error = (fault: Fault, [layer, advice]: Blame, ...quotes: Quote[]): Verdict => ({
  severity: "error",
  layer,
  fault,
  advice: [advice].flat(),
  evidence: { quotes },
});

export const warning = (verdict: Verdict): Verdict => ({ ...verdict, severity: "warning" });

/** The reply of an attempt that ran to its end. */
export const finishedReply = ({ attempt }: RuleContext): Reply | null =>
  attempt.failure ? null : attempt.reply;

/** The same, unless our own parser made it. */
export const judgedReply = (context: RuleContext): Reply | null =>
  context.observed.parser === "reference" ? null : finishedReply(context);
