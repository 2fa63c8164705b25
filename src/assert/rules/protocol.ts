// Breaches of the API's own rules. They need no raw output to blame the server.
import { DIALECTS } from "../../apis/dialects.js";
import { isHarmlessTo } from "../../core/clients.js";
import { type Advice, changeClient, defineFault, type Fault, fixedFault } from "../../core/fault.js";
import type { BreachRule } from "../../core/observation.js";
import { quote } from "../../core/quote.js";
import type { Reply } from "../../core/reply.js";
import { readTokenLimit, readToolChoice } from "../../core/request.js";
import { asNumber, stringifyJson, tryParseJson } from "../../util/json.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { REPORT_TO_SERVER } from "./advice.js";
import { cutBeforeRequiredCall } from "./output-cut.js";
import { tryAdapter } from "./proxy-advice.js";
import { asWarning, type Blame, error, finishedReply } from "./verdict.js";

const BREAKS_API: Blame = ["server", REPORT_TO_SERVER];

/** Checks a reply that came over the wire. */
const onWire =
  (check: (reply: Reply, context: RuleContext) => Verdict | false | undefined): Rule["check"] =>
  (context) => {
    const reply = context.observed.parser === "server" && finishedReply(context);
    const verdict = reply && check(reply, context);
    return verdict ? [verdict] : [];
  };

const CURES: Record<string, Advice[]> = {
  "custom-as-function": [tryAdapter("flatten-tools"), REPORT_TO_SERVER],
};

/** A rule whose breaches show while a reply is decoded. */
function breachRule(id: BreachRule, description: string): Rule {
  return {
    id,
    description,
    blames: "server",
    check: ({ attempt, subject }) =>
      (attempt.breaches ?? [])
        .filter(({ rule, fault }) => rule === id && !isHarmlessTo(subject.client, fault.code))
        .map(({ fault, at, minor, advice = REPORT_TO_SERVER }) => {
          const verdict = error(fault, ["server", CURES[fault.code] ?? advice], at);
          return minor ? asWarning(verdict) : verdict;
        }),
  };
}

export const argumentsNotString = breachRule(
  "arguments-not-string",
  "A call's arguments are a JSON value, and not a string that holds one.",
);
export const deltaIndex = breachRule(
  "delta-index",
  "A streamed call has no index, skips an index, or brings a new id to an index that is in use.",
);
export const deltaNameRepeated = breachRule(
  "delta-name-repeated",
  "A call's name is streamed a second time.",
);
export const endpointDialect: Rule = {
  ...breachRule(
    "endpoint-dialect",
    "A reply breaks its API's rules for events. It is a warning if only some clients mind.",
  ),
  findsHabit: true,
};
export const streamUnterminated = breachRule(
  "stream-unterminated",
  "A stream has no finish reason, or lacks its last event, such as `[DONE]`. It is a warning if only the blank line after `[DONE]` is missing.",
);

const callQuote = (reply: Reply, index: number) =>
  quote(`tool_calls[${index}]`, JSON.stringify(reply.calls[index]));

const idMissing = defineFault(
  "id-missing",
  ({ tool }: { tool?: string }) => `The call to ${tool} has no id, so no result can refer to it.`,
);

export const callIdMissing: Rule = {
  id: "call-id-missing",
  description: "A call has no id.",
  blames: "server",
  check: onWire((reply, { attempt, subject }) => {
    if (!DIALECTS[subject.api].callsHaveIds(attempt)) return false;
    const index = reply.calls.findIndex(({ id }) => !id);
    return (
      index >= 0 && error(idMissing({ tool: reply.calls[index]?.name }), BREAKS_API, callQuote(reply, index))
    );
  }),
};

const idReused = defineFault(
  "id-reused",
  ({ id, inHistory }: { id: string; inHistory: boolean }) =>
    `The id ${id} ${inHistory ? "was already used in the history" : "is given to two calls"}.`,
  ["inHistory"],
);
const OWN_IDS = changeClient(
  "own-call-ids",
  "The model wrote this id itself. Have the client give each call an id of its own.",
);

export const callIdDuplicate: Rule = {
  id: "call-id-duplicate",
  description: "An id is given to two calls of the reply, or was already used in the history.",
  blames: "server, or model if it wrote the id",
  check: onWire((reply, { history, reading }) => {
    const past = new Set(history.flatMap(({ calls }) => calls.map(({ id }) => id)));
    const index = reply.calls.findIndex(
      ({ id }, at) => id && (past.has(id) || reply.calls.findIndex((call) => call.id === id) < at),
    );
    const id = reply.calls[index]?.id;
    if (!id) return false;
    const written = reading?.reply.calls[index]?.id;
    // In a response, a server may put a prefix before the id.
    const byModel =
      written && [id, id.replace(/^(?:fc|call)_/, "")].includes(written) && !/^call_\d+$/.test(written);
    const fault = idReused({ id, inHistory: past.has(id) });
    return error(fault, byModel ? ["model", OWN_IDS] : BREAKS_API, callQuote(reply, index));
  }),
};

/** `field` and `stated` are in the API's own terms. */
type Finish = { field: string; stated: string };

const stopWithCalls = defineFault(
  "stop-with-calls",
  ({ field, stated }: Finish) => `The reply has calls, but its ${field} is ${stated}.`,
);
const callsAnnounced = defineFault(
  "no-call",
  ({ field, stated }: Finish) => `The ${field} is ${stated}, but the reply has no call.`,
);
const reasonMissing = defineFault("reason-missing", ({ field }: Finish) => `The reply has no ${field}.`);
const limitHidden = defineFault(
  "limit-hidden",
  ({ field, stated, limit, due }: Finish & { limit: number; due: string }) =>
    `The reply used all ${limit} tokens that it was allowed, but its ${field} is ${stated}, not ${due}.`,
);

/** The limit that a reply reached without saying so. */
function hiddenLimit({ attempt, subject: { request } }: RuleContext, reason: string): number | undefined {
  const asked = (readTokenLimit(request) ?? 0) * asNumber(request.n ?? 1);
  const usedUp = reason !== "length" && asked > 0 && (attempt.completionTokens ?? 0) >= asked;
  return attempt.unreportedLimit ?? (usedUp ? asked : undefined);
}

export const finishReason: Rule = {
  id: "finish-reason",
  description: "The finish reason contradicts the reply's calls or its count of tokens.",
  blames: "server",
  check: onWire(({ calls, finishReason: reason }, context) => {
    const { attempt, subject, reading } = context;
    const { terms } = DIALECTS[subject.api];
    const inOwnTerms = reason === "stop" || reason === "tool_calls" ? terms[reason] : String(reason);
    const finish = { field: terms.finishReason, stated: attempt.unreportedLimit ? terms.stop : inOwnTerms };
    const say = (fault: Fault): Verdict => error(fault, BREAKS_API, quote(finish.field, finish.stated));
    if (calls.length > 0 && reason === "stop" && readToolChoice(subject.request).mode !== "required")
      return say(stopWithCalls(finish));
    if (calls.length === 0 && reason === "tool_calls") return say(callsAnnounced(finish));
    if (reason === null) return attempt.mode === "whole" && say(reasonMissing(finish));
    const limit = hiddenLimit(context, reason);
    // A turn can also end by itself on its very last token.
    if (!limit || (reading && reading.malformations.length === 0)) return false;
    const atLimit = say(limitHidden({ ...finish, limit, due: terms.length }));
    return reading || calls.some((call) => tryParseJson(call.arguments) === undefined)
      ? atLimit
      : asWarning(atLimit);
  }),
};

const callForbidden = defineFault(
  "call-forbidden",
  ({ tool, allowed }: { tool: string; allowed?: string[] }) =>
    `tool_choice allows ${allowed ? `only ${allowed.join(", ")}` : "no call"}, but the reply calls ${tool}.`,
);
const CALL_MISSING = fixedFault("call-missing", "tool_choice demands a call, but the reply has none.");
const NARROW_TOOLS = changeClient(
  "narrow-tools",
  'Send only the tools that may be called, with tool_choice "auto" or "required".',
);

export const toolChoiceIgnored: Rule = {
  id: "tool-choice-ignored",
  description: "The reply's calls do not follow the request's `tool_choice`.",
  blames: "server",
  findsUnconstrainedOutput: true,
  check: onWire((reply, context) => {
    const { request } = context.subject;
    const { mode, only } = readToolChoice(request);
    const shown = quote("request.tool_choice", stringifyJson(request.tool_choice ?? request.function_call));
    const say = (fault: Fault): Verdict => error(fault, only ? ["server", NARROW_TOOLS] : BREAKS_API, shown);
    const forbidden = reply.calls.find(({ name }) => mode === "none" || (only && !only.includes(name)));
    if (forbidden) return say(callForbidden({ tool: forbidden.name, allowed: only }));
    const lacksCall = mode === "required" && reply.calls.length === 0 && !context.attempt.builtInCalls;
    return lacksCall && !cutBeforeRequiredCall(context) && say(CALL_MISSING);
  }),
};

const severalCalls = defineFault(
  "several-calls",
  ({ calls }: { calls: number }) => `parallel_tool_calls is false, but the reply has ${calls} calls.`,
);

export const parallelCallsIgnored: Rule = {
  id: "parallel-calls-ignored",
  description: "The reply has several calls, although the request sets `parallel_tool_calls: false`.",
  blames: "server",
  check: onWire(
    (reply, { subject }) =>
      subject.request.parallel_tool_calls === false &&
      reply.calls.length > 1 &&
      error(severalCalls({ calls: reply.calls.length }), BREAKS_API, callQuote(reply, 1)),
  ),
};
