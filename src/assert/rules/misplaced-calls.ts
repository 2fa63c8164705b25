import { quote } from "../../model/quote.js";
import type { Layer } from "../../model/result.js";
import { keepsThinkingInContent, looksForCalls, templateLacksFormat } from "../settled.js";
import { findStrayCall, isJsonAnswer, type StrayCall } from "../stray-calls.js";
import type { Rule, Trial, Verdict } from "../trial.js";
import { CHECK_MODEL, howToSettle, MINIMIZE_AND_BISECT } from "./advice.js";

const isRepairable = ({ subject }: Trial): boolean => subject.api === "chat";

function rawHoldsCall({ reading }: Trial, { name }: StrayCall): boolean {
  return reading?.reply.calls.some((call) => call.name === name) ?? false;
}

function verdict(
  trial: Trial,
  field: string,
  text: string,
  call: StrayCall,
  layer: Layer,
  next: string,
): Verdict {
  const quotes = [quote(field, text, call.offset)];
  const { raw } = trial.attempt;
  const inRaw = raw?.indexOf(text.slice(call.offset, call.offset + 24)) ?? -1;
  if (raw && inRaw >= 0) quotes.push(quote("raw", raw, inRaw));
  const message = `${call.complete ? "A" : "A malformed"} call to ${call.name} was left in ${field}.`;
  return { severity: "error", layer, message, evidence: { quotes }, next };
}

export const callInContent: Rule = {
  id: "call-in-content",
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
    const say = (layer: Layer, next: string): Verdict[] => [
      verdict(trial, "content", reply.content, call, layer, next),
    ];
    if (call.complete && templateLacksFormat(trial))
      return say(
        "template",
        "The template has no such calls, so the server does not look for them. Use the model's template for tool use.",
      );
    if (lost)
      return reading?.malformations.length
        ? say("model", CHECK_MODEL)
        : say(
            "server",
            (isRepairable(trial) ? "conform record --repair recovers it. " : "") + MINIMIZE_AND_BISECT,
          );
    if (reading) return reading.reply.content.includes(call.name) ? say("model", CHECK_MODEL) : [];
    return say("unknown", howToSettle(trial));
  },
};

export const callInReasoning: Rule = {
  id: "call-in-reasoning",
  check(trial) {
    const { attempt, observed, reading } = trial;
    const { reply } = attempt;
    if (!reply || reply.calls.length > 0 || observed.parser === "reference" || !looksForCalls(trial))
      return [];
    const call = findStrayCall(reply.reasoning, trial);
    if (!call) return [];
    const say = (layer: Layer, next: string): Verdict[] => [
      verdict(trial, "reasoning_content", reply.reasoning, call, layer, next),
    ];
    if (rawHoldsCall(trial, call) && trial.reference?.tool_calls)
      return say(
        "server",
        isRepairable(trial)
          ? "conform record --repair recovers it, and so may starting the server with --reasoning-format none."
          : "Starting the server with --reasoning-format none may recover it.",
      );
    // Models draft calls while they think. That is a fault only when nothing else came of the turn.
    if (reply.content.trim() || reply.finishReason === "length") return [];
    return reading ? say("model", CHECK_MODEL) : say("unknown", howToSettle(trial));
  },
};
