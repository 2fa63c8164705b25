// Decides what a client of `record --repair` gets in place of the server's reply.

import type { RepairedReply } from "../../apis/reply-shape.js";
import { SHAPES } from "../../apis/shapes.js";
import { looksForCalls } from "../../assert/comparable-fields.js";
import { buildRuleContext, type RuleContext } from "../../assert/rule-context.js";
import type { Exchange } from "../../core/exchange.js";
import { repliedTooDeep } from "../../core/nesting.js";
import type { Attempt, Observed } from "../../core/observation.js";
import type { Reply, ToolCall } from "../../core/reply.js";
import type { Subject } from "../../core/subject.js";
import type { Registry } from "../../formats/registry.js";
import { subjectOfExchange } from "../../traffic/subject.js";
import { asNumber } from "../../util/json.js";
import { repairableTools } from "./call-start.js";
import type { Decision } from "./decision.js";
import { repairFromRawOutput } from "./from-raw-output.js";
import { recoverStrayCall } from "./stray-call.js";

function areAllowed(calls: ToolCall[], context: RuleContext): boolean {
  if (calls.length === 0) return true;
  const { api, request, native = request } = context.subject;
  // A repaired call is a plain function call, which a client cannot match to any other kind of tool.
  const { origins } = SHAPES[api].flattenTools(native);
  const tools = repairableTools(request).filter((name) => !origins.has(name));
  return (
    looksForCalls(context) &&
    calls.every(({ name }) => tools.includes(name)) &&
    (calls.length === 1 || request.parallel_tool_calls !== false)
  );
}

function decideRepair(
  subject: Subject,
  observed: Observed,
  attempt: Attempt,
  formats: Registry,
): Decision | undefined {
  const hasOtherCalls = attempt.legacyCall || attempt.builtInCalls;
  if (asNumber(subject.request.n ?? 1) > 1 || hasOtherCalls || repliedTooDeep(attempt)) return undefined;
  const context = buildRuleContext(subject, observed, attempt, formats);
  const decision = recoverStrayCall(context) ?? repairFromRawOutput(context);
  return decision && areAllowed(decision.reply.calls, context) ? decision : undefined;
}

export function decideForExchange(
  exchange: Exchange,
  formats: Registry,
): (Decision & { reply: RepairedReply }) | undefined {
  if (exchange.ending !== "complete") return undefined;
  const subject = subjectOfExchange(exchange, "", formats);
  const [attempt] = subject.recorded.attempts;
  const decision = attempt && subject.live && decideRepair(subject, subject.recorded, attempt, formats);
  if (!decision) return undefined;
  const counts = { promptTokens: exchange.promptTokens, completionTokens: exchange.raw?.tokens?.length };
  return { ...decision, reply: { ...decision.reply, ...counts } };
}

/** The reply that a client of `record --repair` gets for this attempt. Undefined where nothing is repaired. */
export const repairedReply = (
  subject: Subject,
  observed: Observed,
  attempt: Attempt,
  formats: Registry,
): Reply | undefined => decideRepair(subject, observed, attempt, formats)?.reply;
