// Faults that are in the request before any model sees it.

import { defineFault } from "../../core/fault.js";
import type { PastMessage } from "../../core/history.js";
import { quote } from "../../core/quote.js";
import type { ToolCall } from "../../core/reply.js";
import { continuesStored } from "../../core/request.js";
import { asArray, asObject, isObject, stringifyJson, tryParseJson } from "../../util/json.js";
import { type PastCall, toPastCall } from "../audit/gap.js";
import type { Rule, RuleContext } from "../rule-context.js";
import { ON_REQUEST } from "../rule-properties.js";
import { schemaProblem } from "../schemas.js";
import { byClient, error } from "./verdict.js";

interface Pairing {
  orphans: PastMessage[];
  unanswered: [message: PastMessage, call: ToolCall][];
}

/**
 * Pairs results with calls: by id, or in order where either has none. Chat wants a result right after
 * its call. The other APIs let one turn take several messages, so there it may come later.
 */
function pair({ history, subject }: RuleContext): Pairing {
  const orphans: PastMessage[] = [];
  const passed: Pairing["unanswered"] = [];
  let open: Pairing["unanswered"] = [];
  const settle = (calls: Pairing["unanswered"], answers: string): boolean => {
    const index = calls.findIndex(([, { id }]) => !id || !answers || id === answers);
    return index >= 0 && calls.splice(index, 1).length > 0;
  };
  for (const message of history) {
    const { answers, calls } = message;
    if (answers === undefined) {
      for (const call of open) passed.push(call);
      open = calls.map((call) => [message, call]);
    } else if (!settle(open, answers) && !(subject.api !== "chat" && settle(passed, answers)))
      orphans.push(message);
  }
  return { orphans: subject.native && continuesStored(subject.native) ? [] : orphans, unanswered: passed };
}

const orphan = defineFault(
  "orphan",
  ({ id }: { id?: string }) => `The result for ${id || "no id"} answers no open call.`,
);
const unanswered = defineFault(
  "unanswered",
  ({ id, tool }: PastCall) => `The call ${id} to ${tool} has no result.`,
);
const brokenCall = defineFault(
  "broken-call",
  ({ id, tool }: PastCall) => `The arguments of the earlier call ${id} to ${tool} are no JSON object.`,
);
const invalidSchema = defineFault(
  "invalid-schema",
  ({ tool, problem }: { tool: string; problem: string }) =>
    `The schema of ${tool} is no valid JSON Schema: ${problem}.`,
  ["tool"],
);

const DROP_IN_PAIRS = byClient(
  "drop-in-pairs",
  "When the history is shortened, drop a call and its result together.",
);
const ANSWER_ALL = byClient(
  "answer-every-call",
  "Send a result for every call, also for one that was cancelled.",
);
const DROP_BROKEN = byClient(
  "drop-broken-calls",
  "Do not store a broken call: every later request carries it.",
);
const CORRECT_SCHEMA = byClient("correct-schema", "Correct the tool's definition.");

const orphanToolResult: Rule = {
  id: "orphan-tool-result",
  description: "A tool's result answers no call that is still open.",
  blames: "client",
  ...ON_REQUEST,
  check: (context) =>
    pair(context).orphans.map(({ answers, path, text }) =>
      error(orphan({ id: answers }), DROP_IN_PAIRS, quote(`request.${path}`, text)),
    ),
};

const missingToolResult: Rule = {
  id: "missing-tool-result",
  description:
    "A call has no result when the next message comes. In Messages and Responses, the result may come later.",
  blames: "client",
  ...ON_REQUEST,
  check: (context) =>
    pair(context).unanswered.map(([{ path }, call]) =>
      error(unanswered(toPastCall(call)), ANSWER_ALL, quote(`request.${path}`, JSON.stringify(call))),
    ),
};

export const historyArgumentsInvalid: Rule = {
  id: "history-arguments-invalid",
  description: "The arguments of an earlier call are not a JSON object.",
  blames: "client",
  ...ON_REQUEST,
  check: ({ history }) =>
    history.flatMap(({ path, calls }) =>
      calls
        .filter((call) => !isObject(tryParseJson(call.arguments)))
        .map((call) => ({
          ...error(brokenCall(toPastCall(call)), DROP_BROKEN, quote(`request.${path}`, call.arguments)),
          stemsFrom: call,
        })),
    ),
};

const invalidToolSchema: Rule = {
  id: "invalid-tool-schema",
  description: "A tool's parameters are not a valid JSON Schema.",
  blames: "client",
  ...ON_REQUEST,
  check: ({ subject, tools }) =>
    tools.flatMap(({ name, parameters }, index) => {
      const given = asObject(asObject(asArray(subject.request.tools)[index]).function).parameters ?? {};
      const problem = isObject(given) ? schemaProblem(parameters) : "parameters must be an object";
      if (!problem) return [];
      const shown = quote(`request.tools[${index}]`, stringifyJson(given));
      return error(invalidSchema({ tool: name, problem }), CORRECT_SCHEMA, shown);
    }),
};

export const REQUEST_FAULTS = [
  invalidToolSchema,
  orphanToolResult,
  missingToolResult,
  historyArgumentsInvalid,
];
