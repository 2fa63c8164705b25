import type { Advice, Fault } from "../../model/fault.js";
import type { Quote } from "../../model/quote.js";
import type { Reply } from "../../model/reply.js";
import type { Layer } from "../../model/result.js";
import type { Trial, Verdict } from "../trial.js";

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
export const finishedReply = ({ attempt }: Trial): Reply | null => (attempt.failure ? null : attempt.reply);

/** The same, unless our own parser made it. */
export const judgedReply = (trial: Trial): Reply | null =>
  trial.observed.parser === "reference" ? null : finishedReply(trial);
