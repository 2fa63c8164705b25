import { changeClient, type Fault, fixedFault, investigate } from "../core/fault.js";
import { quote } from "../core/quote.js";
import type { Gap } from "../core/rebuilt.js";
import { SMALLEST_CONTEXT } from "./dropped-messages.js";
import type { Rule, RuleContext, Verdict } from "./rule-context.js";
import { argumentsSchema, unknownTool } from "./rules/calls.js";
import { blameContext, contextOverflow } from "./rules/context-overflow.js";
import { markerLeak, reasoningInContent } from "./rules/leaks.js";
import { callInContent } from "./rules/misplaced-calls.js";
import { argumentsNotString, deltaNameRepeated, endpointDialect } from "./rules/protocol.js";
import { tryAdapter } from "./rules/proxy-advice.js";
import { historyArgumentsInvalid } from "./rules/requests.js";
import { schemaUnsupported } from "./rules/schema-support.js";
import { schemaUnchecked } from "./rules/schema-unchecked.js";
import { type Blame, error } from "./rules/verdict.js";

const isAmong = ({ id }: Rule, rules: Rule[]): boolean => rules.some((rule) => rule.id === id);

/** What these find stays a fault, whatever else the reply held. */
const SURE_OF_A_PART = [callInContent, markerLeak, reasoningInContent, argumentsNotString, deltaNameRepeated];

const RULED_OUT_BY: Partial<Record<Gap, (rule: Rule) => boolean>> = {
  request: ({ readsOnlyRequest = false }) => readsOnlyRequest,
  tools: (rule) => isAmong(rule, [unknownTool]),
  schemas: (rule) => isAmong(rule, [argumentsSchema, schemaUnchecked]),
  framing: (rule) => isAmong(rule, [endpointDialect]),
  "whole-reply": (rule) => !isAmong(rule, SURE_OF_A_PART),
};

const BROKEN_CALL_SENT_BACK = fixedFault(
  "broken-call-refused",
  "The request sends back an earlier call whose arguments are no JSON, and the server refuses it.",
);
const DROP_BROKEN_CALL = changeClient(
  "drop-broken-calls",
  "Every later request carries that call, so go back to before it or start a new conversation. If it was cut short, raise the token limit or the context size.",
);
const NO_GRAMMAR = fixedFault("no-grammar", "The server cannot make a grammar of the request's schemas.");
const FIND_SCHEMA = investigate("halve-tools", "conform doctor --listen finds the tool that causes it.");
const USER_MESSAGE_CUT = fixedFault(
  "user-message-cut",
  "The server found no user message in the conversation. It seems to have cut the question, to fit the rest into its context.",
);

/** Faults of a request that the server's words point to, for where the request itself is not at hand. */
function checkErrorAlone({ id }: Rule, context: RuleContext): Verdict[] {
  if (!context.error) return [];
  const { kind, topic, gist } = context.error;
  const message = context.attempt.failure?.message ?? "";
  const say = (fault: Fault, blame: Blame): Verdict[] => [error(fault, blame, quote("error", message))];
  if (id === historyArgumentsInvalid.id && kind === "unreadable-request" && /tool call arguments/.test(gist))
    return say(BROKEN_CALL_SENT_BACK, ["client", DROP_BROKEN_CALL]);
  if (id === schemaUnsupported.id && kind === "schema-grammar")
    return say(NO_GRAMMAR, ["server", [tryAdapter("relax-schemas"), FIND_SCHEMA]]);
  // A template raises this in the same words for a client that really sent no question.
  const isByTemplate = kind === "template-refusal" || /jinja/i.test(message);
  if (id === contextOverflow.id && topic === "no-user-message" && !isByTemplate)
    return say(USER_MESSAGE_CUT, blameContext(context));
  return [];
}

/** A server that cuts a prompt leaves room for a few tokens of its own. */
const ROOM_LEFT = 8;

/** An agent may send less than it logs. So a low count shows a cut only where it is just the size of a context. */
function isUnprovenCut({ fault: { code, params } }: Verdict): boolean {
  if (code !== "prompt-cut") return false;
  const counted = Number(params.promptTokens);
  const size = 2 ** Math.ceil(Math.log2(counted));
  return size < SMALLEST_CONTEXT || size - counted > ROOM_LEFT;
}

function withoutStatus(verdict: Verdict): Verdict {
  const { status, ...params } = verdict.fault.params;
  if (status === undefined || params.text === undefined) return verdict;
  return { ...verdict, fault: { ...verdict.fault, params, message: `The server's error: ${params.text}` } };
}

function checkDespite(lacks: readonly Gap[], rule: Rule, ...given: Parameters<Rule["check"]>): Verdict[] {
  const [context] = given;
  const needsNoReply = context.attempt.failure !== undefined;
  const isRuledOut = lacks.some(
    (gap) => !(gap === "whole-reply" && needsNoReply) && RULED_OUT_BY[gap]?.(rule),
  );
  const found = isRuledOut ? [] : rule.check(...given);
  if (!lacks.includes("request")) return found;
  const proven = found.filter((verdict) => !isUnprovenCut(verdict));
  return proven.length > 0 ? proven : checkErrorAlone(rule, context);
}

export const fitRulesToGaps = (rules: readonly Rule[], lacks: readonly Gap[]): Rule[] =>
  rules.map((rule) => ({
    ...rule,
    check(...given) {
      const found = checkDespite(lacks, rule, ...given);
      return lacks.includes("status") ? found.map(withoutStatus) : found;
    },
  }));
