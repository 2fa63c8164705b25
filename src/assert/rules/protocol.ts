// Breaches of the API's own rules. They need no raw output to blame the server.

import { DIALECTS } from "../../apis/dialects.js";
import { stringifyJson, tryParseJson } from "../../model/json.js";
import { asNumber } from "../../model/number.js";
import type { BreachRule } from "../../model/observation.js";
import { quote } from "../../model/quote.js";
import type { Reply } from "../../model/reply.js";
import { tokenLimitOf, toolChoiceOf } from "../../model/request.js";
import type { Rule, Trial, Verdict } from "../trial.js";
import { REPORT_TO_SERVER } from "./advice.js";
import { cutBeforeRequiredCall } from "./output-cut.js";
import { fault, finishedReply, warning } from "./verdict.js";

/** A rule about a reply that came over the wire. */
function wireRule(id: string, check: (reply: Reply, trial: Trial) => Verdict | false | undefined): Rule {
  return {
    id,
    check(trial) {
      const reply = trial.observed.parser === "server" && finishedReply(trial);
      const verdict = reply && check(reply, trial);
      return verdict ? [verdict] : [];
    },
  };
}

/** A rule whose breaches show while a reply is decoded. */
function breachRule(id: BreachRule): Rule {
  return {
    id,
    check: ({ attempt }) =>
      (attempt.breaches ?? [])
        .filter(({ rule }) => rule === id)
        .map(({ message, at, minor, next = REPORT_TO_SERVER }) => {
          const verdict = fault("server", message, next, at);
          return minor ? warning(verdict) : verdict;
        }),
  };
}

export const argumentsNotString = breachRule("arguments-not-string");
export const deltaIndex = breachRule("delta-index");
export const deltaNameRepeated = breachRule("delta-name-repeated");
export const endpointDialect = breachRule("endpoint-dialect");
export const streamUnterminated = breachRule("stream-unterminated");

const callQuote = (reply: Reply, index: number) =>
  quote(`tool_calls[${index}]`, JSON.stringify(reply.calls[index]));

export const callIdMissing = wireRule("call-id-missing", (reply, { attempt }) => {
  const index = attempt.legacyCall ? -1 : reply.calls.findIndex(({ id }) => !id);
  const message = `The call to ${reply.calls[index]?.name} has no id, so no result can refer to it.`;
  return index >= 0 && fault("server", message, REPORT_TO_SERVER, callQuote(reply, index));
});

export const callIdDuplicate = wireRule("call-id-duplicate", (reply, { history, reading }) => {
  const past = new Set(history.flatMap(({ calls }) => calls.map(({ id }) => id)));
  const index = reply.calls.findIndex(
    ({ id }, at) => id && (past.has(id) || reply.calls.findIndex((call) => call.id === id) < at),
  );
  const id = reply.calls[index]?.id;
  if (!id) return false;
  const message = `The id ${id} ${past.has(id) ? "was already used in the history" : "is given to two calls"}.`;
  const written = reading?.reply.calls[index]?.id;
  // In a response, llama-server puts a prefix before the id.
  const byModel =
    written && [id, id.replace(/^(?:fc|call)_/, "")].includes(written) && !/^call_\d+$/.test(written);
  const next = byModel
    ? "The model wrote this id itself. Have the client give each call an id of its own."
    : REPORT_TO_SERVER;
  return fault(byModel ? "model" : "server", message, next, callQuote(reply, index));
});

export const finishReason = wireRule("finish-reason", ({ calls, finishReason: reason }, trial) => {
  const { attempt, subject, reading } = trial;
  const { terms } = DIALECTS[subject.api];
  const field = terms.finishReason;
  const stated =
    attempt.unreportedLimit || reason === "stop"
      ? terms.stop
      : reason === "tool_calls"
        ? terms.tool_calls
        : reason;
  const say = (message: string): Verdict =>
    fault("server", message, REPORT_TO_SERVER, quote(field, String(stated)));
  if (calls.length > 0 && reason === "stop" && toolChoiceOf(subject.request).mode !== "required")
    return say(`The reply has calls, but its ${field} is ${stated}.`);
  if (calls.length === 0 && reason === "tool_calls")
    return say(`The ${field} is ${stated}, but the reply has no call.`);
  if (reason === null) return attempt.mode === "whole" && say(`The reply has no ${field}.`);
  const asked = (tokenLimitOf(subject.request) ?? 0) * asNumber(subject.request.n ?? 1);
  const usedUp = reason !== "length" && asked > 0 && (attempt.completionTokens ?? 0) >= asked;
  const cap = attempt.unreportedLimit ?? (usedUp && asked);
  // A turn can also end by itself on its very last token.
  if (!cap || (reading && reading.malformations.length === 0)) return false;
  const atCap = say(
    `The reply used all ${cap} tokens that it was allowed, but its ${field} is ${stated}, not ${terms.length}.`,
  );
  return reading || calls.some((call) => tryParseJson(call.arguments) === undefined) ? atCap : warning(atCap);
});

export const toolChoiceIgnored = wireRule("tool-choice-ignored", (reply, trial) => {
  const { subject, attempt } = trial;
  const { request } = subject;
  const { mode, only } = toolChoiceOf(request);
  const say = (message: string): Verdict => {
    const next = only
      ? 'Send only the tools that may be called, with tool_choice "auto" or "required".'
      : REPORT_TO_SERVER;
    return fault(
      "server",
      message,
      next,
      quote("request.tool_choice", stringifyJson(request.tool_choice ?? request.function_call)),
    );
  };
  const forbidden = reply.calls.find(({ name }) => mode === "none" || (only && !only.includes(name)));
  if (forbidden)
    return say(
      `tool_choice allows ${only ? `only ${only.join(", ")}` : "no call"}, but the reply calls ${forbidden.name}.`,
    );
  return (
    mode === "required" &&
    reply.calls.length === 0 &&
    !attempt.builtInCalls &&
    !cutBeforeRequiredCall(trial) &&
    say("tool_choice demands a call, but the reply has none.")
  );
});

export const parallelCallsIgnored = wireRule("parallel-calls-ignored", (reply, { subject }) => {
  const message = `parallel_tool_calls is false, but the reply has ${reply.calls.length} calls.`;
  return (
    subject.request.parallel_tool_calls === false &&
    reply.calls.length > 1 &&
    fault("server", message, REPORT_TO_SERVER, callQuote(reply, 1))
  );
});
