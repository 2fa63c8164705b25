import { type Advice, defineFault } from "../../model/fault.js";
import { quote } from "../../model/quote.js";
import { keepsThinkingInContent, looksForCalls, templateLacksFormat } from "../settled.js";
import { findStrayCall, isJsonAnswer, type StrayCall } from "../stray-calls.js";
import type { Rule, Trial, Verdict } from "../trial.js";
import { adviceFor, CHECK_MODEL, changeTemplate, howToSettle, narrowDown } from "./advice.js";
import { type Blame, BY_RAW_OUTPUT, error } from "./verdict.js";

const callLeft = defineFault(
  "call-left",
  ({ tool, field, complete }: { tool: string; field: string; complete: boolean }) =>
    `${complete ? "A" : "A malformed"} call to ${tool} was left in ${field}.`,
  ["complete"],
);

const REPAIR: Advice = {
  kind: "adapter",
  code: "repair",
  args: ["--repair"],
  text: "conform record --repair recovers it.",
};
const TEMPLATE_FOR_TOOLS = changeTemplate(
  "models-own-template",
  "The template has no such calls, so the server does not look for them. Use the model's template for tool use.",
);

const repairIfPossible = ({ subject }: Trial): Advice[] => (subject.api === "chat" ? [REPAIR] : []);

function rawHoldsCall({ reading }: Trial, { name }: StrayCall): boolean {
  return reading?.reply.calls.some((call) => call.name === name) ?? false;
}

function verdict(trial: Trial, field: string, text: string, call: StrayCall, blame: Blame): Verdict {
  const quotes = [quote(field, text, call.offset)];
  const { raw } = trial.attempt;
  const inRaw = raw?.indexOf(text.slice(call.offset, call.offset + 24)) ?? -1;
  if (raw && inRaw >= 0) quotes.push(quote("raw", raw, inRaw));
  return error(callLeft({ tool: call.name, field, complete: call.complete }), blame, ...quotes);
}

export const callInContent: Rule = {
  id: "call-in-content",
  description: "A call to a declared tool was left in the content, outside any code block.",
  blames: BY_RAW_OUTPUT,
  check(trial) {
    const { attempt, observed, reading } = trial;
    const { reply } = attempt;
    if (!reply || observed.parser === "reference" || !looksForCalls(trial)) return [];
    if (isJsonAnswer(trial, reply.content)) return [];
    const call = findStrayCall(reply.content, trial);
    if (!call) return [];
    const lost = rawHoldsCall(trial, call) && (reading?.reply.calls.length ?? 0) > reply.calls.length;
    // A token limit explains a broken call, and thinking that was left in the content may hold drafts.
    if (!lost && !call.complete && reply.finishReason === "length") return [];
    const inThinking = reading?.reply.reasoning.includes(reply.content.slice(call.offset, call.offset + 24));
    const mayBeDraft =
      keepsThinkingInContent(trial) !== false && reply.content.includes("</think>", call.offset);
    if (!lost && (inThinking || mayBeDraft)) return [];
    const say = (...blame: Blame): Verdict[] => [verdict(trial, "content", reply.content, call, blame)];
    if (call.complete && templateLacksFormat(trial)) return say("template", TEMPLATE_FOR_TOOLS);
    if (lost)
      return reading?.malformations.length
        ? say("model", CHECK_MODEL)
        : say("server", [...repairIfPossible(trial), ...narrowDown(trial)]);
    if (reading) return reading.reply.content.includes(call.name) ? say("model", CHECK_MODEL) : [];
    return say("unknown", howToSettle(trial));
  },
};

export const callInReasoning: Rule = {
  id: "call-in-reasoning",
  description: "A call to a declared tool was left in the reasoning, and the reply has no call.",
  blames: BY_RAW_OUTPUT,
  check(trial) {
    const { attempt, observed, reading } = trial;
    const { reply } = attempt;
    if (!reply || reply.calls.length > 0 || observed.parser === "reference" || !looksForCalls(trial))
      return [];
    const call = findStrayCall(reply.reasoning, trial);
    if (!call) return [];
    const say = (...blame: Blame): Verdict[] => [
      verdict(trial, "reasoning_content", reply.reasoning, call, blame),
    ];
    if (rawHoldsCall(trial, call) && trial.reference?.tool_calls)
      return say("server", [...repairIfPossible(trial), ...adviceFor(trial, "keep-reasoning-in-content")]);
    // Models draft calls while they think. That is a fault only when nothing else came of the turn.
    if (reply.content.trim() || reply.finishReason === "length") return [];
    return reading ? say("model", CHECK_MODEL) : say("unknown", howToSettle(trial));
  },
};
