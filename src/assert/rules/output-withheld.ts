import { defineFault } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import type { Reply } from "../../core/reply.js";
import { asNumber, asObject, asString } from "../../util/json.js";
import type { Rule, RuleContext } from "../rule-context.js";
import { countMostInReply } from "../token-bounds.js";
import { compareRawOutput, howToSettle, RAISE_LIMIT } from "./advice.js";
import { tryAdapter } from "./proxy-advice.js";
import { asWarning, type Blame, error, judgedReply } from "./verdict.js";

/** Think tags, channel headers and the end of the turn are counted, and rightly not delivered. */
const MARKER_TOKENS = { blank: 20, answered: 36 };
const MARGIN = 1.25;
const END_TOKENS = 2;

const withheld = defineFault(
  "tokens-missing",
  ({ counted, most, answered }: { counted: number; most: number; answered: boolean }) =>
    `The server counted ${counted} tokens of output, but the reply ${answered ? "" : "has no answer and "}accounts for at most ${most}.`,
  ["answered"],
);

const MAY_BE_CALL = compareRawOutput("The rest is often a call that the server could not read, and dropped.");
const MAY_BE_REASONING = compareRawOutput(
  "The rest may be a call that the server dropped, or reasoning that it hides and does not declare.",
);

function asksToHideReasoning({ subject: { request, native = request } }: RuleContext): boolean {
  return (
    native.include_reasoning === false ||
    native.reasoning_format === "hidden" ||
    asObject(native.reasoning).exclude === true ||
    ["omitted", "summarized"].includes(asString(asObject(native.thinking).display))
  );
}

/** Some servers count characters for want of a tokenizer, and some models have a token for each byte. */
function countsBytes({ content, reasoning }: Reply, counted: number): boolean {
  return (
    counted <= Buffer.byteLength(content + reasoning) + END_TOKENS && counted >= (content + reasoning).length
  );
}

/** Other rules compare the raw output with the reply, but none of them looks at a blank reply that a limit ended. */
function isExplainedByRaw(
  { attempt, cut }: RuleContext,
  { content, reasoning, finishReason }: Reply,
): boolean {
  const isBlankAtLimit = finishReason === "length" && !(content + reasoning).trim() && !cut?.insideCall;
  return attempt.raw !== undefined && !isBlankAtLimit;
}

function blame(context: RuleContext, { finishReason }: Reply, answered: boolean): Blame {
  const settle = howToSettle(context);
  if (answered) return ["unknown", [MAY_BE_REASONING, ...settle]];
  // A server may rightly hold back a call until its end, which the limit did not let come.
  if (finishReason === "length") return ["unknown", [RAISE_LIMIT, ...settle]];
  return ["server", [MAY_BE_CALL, tryAdapter("retry-empty"), ...settle]];
}

export const outputWithheld: Rule = {
  id: "output-withheld",
  description:
    "The server counted far more tokens than the reply holds, and does not account for them. It is a warning if the reply has an answer or a call.",
  blames: "server, or unknown if the reply has an answer or reached its limit",
  check(context) {
    const { attempt, observed, subject } = context;
    const { completionTokens: counted, reasoningTokens } = attempt;
    const reply = judgedReply(context);
    if (!reply || !counted || observed.author === "script" || isExplainedByRaw(context, reply)) return [];
    const countsMore = attempt.builtInCalls || asNumber(subject.request.n ?? 1) > 1;
    if (countsMore || reply.finishReason === "content_filter" || asksToHideReasoning(context)) return [];
    const most = countMostInReply(reply, reasoningTokens);
    const answered = reply.content.trim() !== "" || reply.calls.length > 0;
    const allowed = most * MARGIN + MARKER_TOKENS[answered ? "answered" : "blank"];
    if (counted <= allowed || countsBytes(reply, counted)) return [];
    const fault = withheld({ counted, most, answered });
    const verdict = error(fault, blame(context, reply, answered), quote("content", reply.content));
    return [answered ? asWarning(verdict) : verdict];
  },
};
