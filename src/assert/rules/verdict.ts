import type { Quote } from "../../model/quote.js";
import type { Reply } from "../../model/reply.js";
import type { Layer } from "../../model/result.js";
import type { Trial, Verdict } from "../trial.js";

export const fault = (layer: Layer, message: string, next: string, ...quotes: Quote[]): Verdict => ({
  severity: "error",
  layer,
  message,
  evidence: { quotes },
  next,
});

export const warning = (verdict: Verdict): Verdict => ({ ...verdict, severity: "warning" });

/** The reply of an attempt that ran to its end. */
export const finishedReply = ({ attempt }: Trial): Reply | null => (attempt.failure ? null : attempt.reply);

/** The same, unless our own parser made it. */
export const judgedReply = (trial: Trial): Reply | null =>
  trial.observed.parser === "reference" ? null : finishedReply(trial);
