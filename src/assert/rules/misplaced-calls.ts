import { type Advice, defineFault, tryOtherBuild } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import type { Reply } from "../../core/reply.js";
import { isQuoted } from "../asked.js";
import { keepsThinkingInContent, looksForCalls, templateLacksFormat } from "../comparable-fields.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { findStrayCall, isJsonAnswer, type StrayCall } from "../stray-calls.js";
import { findUnlistedCall } from "../unlisted-calls.js";
import { adviceFor, CHECK_MODEL, howToSettle, narrowDown, tryOwnTemplate } from "./advice.js";
import { TRY_REPAIR } from "./proxy-advice.js";
import { asWarning, type Blame, BY_RAW_OUTPUT, error } from "./verdict.js";

const callLeft = defineFault(
  "call-left",
  ({ tool, field, complete }: { tool: string; field: string; complete: boolean }) =>
    `${complete ? "A" : "A malformed"} call to ${tool} was left in ${field}.`,
  ["complete"],
);

const TEMPLATE_FOR_TOOLS = tryOwnTemplate(
  "The template has no such calls, so the server does not look for them. Use the model's template for tool use.",
);

/** Without the raw output, only complete calls at the very end of a reply are repaired. */
const repairIfFinal = ({ finalCalls }: StrayCall, { calls, finishReason }: Reply): Advice[] =>
  finalCalls && calls.length === 0 && finishReason === "stop" ? [TRY_REPAIR] : [];

function rawHoldsCall({ reading }: RuleContext, { name }: StrayCall): boolean {
  return reading?.reply.calls.some((call) => call.name === name) ?? false;
}

function verdict(context: RuleContext, field: string, text: string, call: StrayCall, blame: Blame): Verdict {
  const quotes = [quote(field, text, call.offset)];
  const { raw } = context.attempt;
  const inRaw = raw?.indexOf(text.slice(call.offset, call.offset + 24)) ?? -1;
  if (raw && inRaw >= 0) quotes.push(quote("raw", raw, inRaw));
  return error(callLeft({ tool: call.name, field, complete: call.complete }), blame, ...quotes);
}

const unreadMarkup = defineFault(
  "unread-markup",
  ({ tool }: { tool: string }) =>
    `A call to ${tool} was left in content, in markup that is of no known format or lacks its opening marker.`,
);

const NEEDS_PARSER = tryOtherBuild(
  "The server may have no parser for this model, or too strict a one. Try its newest version, with the model's own template.",
);

function checkUnlisted(context: RuleContext, { content, calls, finishReason }: Reply): Verdict[] {
  const { observed, reading, tools } = context;
  if (observed.author === "script" || calls.length > 0 || finishReason === "length") return [];
  const call = findUnlistedCall(content, tools);
  if (!call || isQuoted(context, content.slice(call.offset).trim())) return [];
  const isModels =
    reading?.reply.content.includes(call.name) &&
    !templateLacksFormat(context) &&
    observed.template !== undefined;
  const blame: Blame = isModels
    ? ["model", CHECK_MODEL]
    : ["unknown", [NEEDS_PARSER, ...howToSettle(context)]];
  const found = error(unreadMarkup({ tool: call.name }), blame, quote("content", content, call.offset));
  return [call.isTagged ? found : asWarning(found)];
}

export const callInContent: Rule = {
  id: "call-in-content",
  description:
    "A call to a declared tool was left in the content, outside any code block. It is a warning if it is plain JSON or code of no known format.",
  blames: BY_RAW_OUTPUT,
  findsMisreading: true,
  check(context) {
    const { attempt, observed, reading } = context;
    const { reply } = attempt;
    if (!reply || observed.parser === "reference" || !looksForCalls(context)) return [];
    if (isJsonAnswer(context, reply.content)) return [];
    const call = findStrayCall(reply.content, context);
    if (!call) return checkUnlisted(context, reply);
    const lost = rawHoldsCall(context, call) && (reading?.reply.calls.length ?? 0) > reply.calls.length;
    // A token limit explains a broken call, and thinking that was left in the content may hold drafts.
    if (!lost && !call.complete && reply.finishReason === "length") return [];
    const inThinking = reading?.reply.reasoning.includes(reply.content.slice(call.offset, call.offset + 24));
    const mayBeDraft =
      keepsThinkingInContent(context) !== false && reply.content.includes("</think>", call.offset);
    if (!lost && (inThinking || mayBeDraft)) return [];
    const say = (...blame: Blame): Verdict[] => [verdict(context, "content", reply.content, call, blame)];
    if (call.complete && templateLacksFormat(context)) return say("template", TEMPLATE_FOR_TOOLS);
    if (lost)
      return reading?.malformations.length
        ? say("model", CHECK_MODEL)
        : say("server", [TRY_REPAIR, ...narrowDown(context)]);
    if (reading) return reading.reply.content.includes(call.name) ? say("model", CHECK_MODEL) : [];
    return say("unknown", [...repairIfFinal(call, reply), ...howToSettle(context)]);
  },
};

export const callInReasoning: Rule = {
  id: "call-in-reasoning",
  description: "A call to a declared tool was left in the reasoning, and the reply has no call.",
  blames: BY_RAW_OUTPUT,
  findsMisreading: true,
  check(context) {
    const { attempt, observed, reading } = context;
    const { reply } = attempt;
    if (!reply || reply.calls.length > 0 || observed.parser === "reference" || !looksForCalls(context))
      return [];
    const call = findStrayCall(reply.reasoning, context);
    if (!call) return [];
    const say = (...blame: Blame): Verdict[] => [
      verdict(context, "reasoning_content", reply.reasoning, call, blame),
    ];
    if (rawHoldsCall(context, call) && context.reference?.tool_calls)
      return say("server", [TRY_REPAIR, ...adviceFor(context, "keep-reasoning-in-content")]);
    // Models draft calls while they think. That is a fault only when nothing else came of the turn.
    if (reply.content.trim() || reply.finishReason === "length") return [];
    return reading
      ? say("model", CHECK_MODEL)
      : say("unknown", [...repairIfFinal(call, reply), ...howToSettle(context)]);
  },
};
