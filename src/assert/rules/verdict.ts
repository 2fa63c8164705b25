import { type Advice, changeClient, type Fault, tryOtherBuild } from "../../core/fault.js";
import type { Quote } from "../../core/quote.js";
import type { Reply } from "../../core/reply.js";
import type { Layer } from "../../core/result.js";
import type { RuleContext, Verdict } from "../rule-context.js";

/** Whose fault it is, and what to do about it. */
export type Blame = [layer: Layer, advice: Advice | Advice[]];

export const byClient = (code: string, text: string): Blame => ["client", changeClient(code, text)];

export const LOST_IN_CONVERSION: Blame = [
  "server",
  tryOtherBuild(
    "The server does this when it converts the request to chat, before the template runs. Compare builds, or use the chat API.",
  ),
];

export const BY_RAW_OUTPUT = "by the raw output";

export const error = (fault: Fault, [layer, advice]: Blame, ...quotes: Quote[]): Verdict => ({
  severity: "error",
  layer,
  fault,
  advice: [advice].flat(),
  evidence: { quotes },
});

export const asWarning = (verdict: Verdict): Verdict => ({ ...verdict, severity: "warning" });

export const warning: typeof error = (...given) => asWarning(error(...given));

/** The reply of an attempt that ran to its end. */
export const finishedReply = ({ attempt }: RuleContext): Reply | null =>
  attempt.failure ? null : attempt.reply;

/** The same, unless our own parser made it. */
export const judgedReply = (context: RuleContext): Reply | null =>
  context.observed.parser === "reference" ? null : finishedReply(context);
