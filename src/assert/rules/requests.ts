// Faults that are in the request before any model sees it.
import type { PastMessage } from "../../model/history.js";
import { asArray, asObject, isObject, stringifyJson, tryParseJson } from "../../model/json.js";
import { quote } from "../../model/quote.js";
import type { ToolCall } from "../../model/reply.js";
import { continuesStored } from "../../model/request.js";
import { schemaProblem } from "../schemas.js";
import type { Rule, Trial } from "../trial.js";
import { fault } from "./verdict.js";

interface Pairing {
  orphans: PastMessage[];
  unanswered: [message: PastMessage, call: ToolCall][];
}

/**
 * Pairs results with calls: by id, or in order where either has none. Chat wants a result right after
 * its call. The other APIs let one turn take several messages, so there it may come later.
 */
function pair({ history, subject }: Trial): Pairing {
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

export const orphanToolResult: Rule = {
  id: "orphan-tool-result",
  check: (trial) =>
    pair(trial).orphans.map(({ answers, path, text }) =>
      fault(
        "client",
        `The result for ${answers || "no id"} answers no open call.`,
        "When the history is shortened, drop a call and its result together.",
        quote(`request.${path}`, text),
      ),
    ),
};

export const missingToolResult: Rule = {
  id: "missing-tool-result",
  check: (trial) =>
    pair(trial).unanswered.map(([{ path }, call]) =>
      fault(
        "client",
        `The call ${call.id ?? ""} to ${call.name} has no result.`,
        "Send a result for every call, also for one that was cancelled.",
        quote(`request.${path}`, JSON.stringify(call)),
      ),
    ),
};

export const historyArgumentsInvalid: Rule = {
  id: "history-arguments-invalid",
  check: ({ history }) =>
    history.flatMap(({ path, calls }) =>
      calls
        .filter((call) => !isObject(tryParseJson(call.arguments)))
        .map(({ id, name, arguments: text }) => ({
          ...fault(
            "client",
            `The arguments of the earlier call ${id ?? ""} to ${name} are no JSON object.`,
            "Do not store a broken call: every later request carries it.",
            quote(`request.${path}`, text),
          ),
          stemsFrom: { id, name, arguments: text },
        })),
    ),
};

export const invalidToolSchema: Rule = {
  id: "invalid-tool-schema",
  check: ({ subject, tools }) =>
    tools.flatMap(({ name, parameters }, index) => {
      const given = asObject(asObject(asArray(subject.request.tools)[index]).function).parameters ?? {};
      const problem = isObject(given) ? schemaProblem(parameters) : "parameters must be an object";
      if (!problem) return [];
      return fault(
        "client",
        `The schema of ${name} is no valid JSON Schema: ${problem}.`,
        "Correct the tool's definition.",
        quote(`request.tools[${index}]`, stringifyJson(given)),
      );
    }),
};

export const REQUEST_FAULTS = [
  invalidToolSchema,
  orphanToolResult,
  missingToolResult,
  historyArgumentsInvalid,
];
