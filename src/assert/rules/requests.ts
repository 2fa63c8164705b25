// Faults that are in the request before any model sees it.
import type { PastMessage } from "../../model/history.js";
import { asArray, asObject, isObject, stringifyJson, tryParseJson } from "../../model/json.js";
import { quote } from "../../model/quote.js";
import type { ToolCall } from "../../model/reply.js";
import { schemaProblem } from "../schemas.js";
import type { Rule } from "../trial.js";
import { fault } from "./verdict.js";

interface Pairing {
  orphans: PastMessage[];
  unanswered: [message: PastMessage, call: ToolCall][];
}

/** Pairs results with the calls just before them: by id, or in order where either has none. */
function pair(history: PastMessage[]): Pairing {
  const pairing: Pairing = { orphans: [], unanswered: [] };
  let open: Pairing["unanswered"] = [];
  for (const message of history) {
    if (message.answers === undefined) {
      pairing.unanswered.push(...open);
      open = message.calls.map((call) => [message, call]);
      continue;
    }
    const index = open.findIndex(([, { id }]) => !id || !message.answers || id === message.answers);
    if (index < 0) pairing.orphans.push(message);
    else open.splice(index, 1);
  }
  return pairing;
}

export const orphanToolResult: Rule = {
  id: "orphan-tool-result",
  check: ({ history }) =>
    pair(history).orphans.map(({ answers, path, text }) =>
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
  check: ({ history }) =>
    pair(history).unanswered.map(([{ path }, call]) =>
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
