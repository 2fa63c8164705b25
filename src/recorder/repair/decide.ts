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
import { identifyEngine } from "../../engines/registry.js";
import type { Format } from "../../formats/format.js";
import type { Registry } from "../../formats/registry.js";
import { subjectOfExchange } from "../../traffic/subject.js";
import { asksForSeveralChoices } from "../replies.js";
import { repairableTools } from "./call-start.js";
import type { Decision, RepairContext } from "./decision.js";
import { repairFromRawOutput } from "./from-raw-output.js";
import { isQuotedFromRequest } from "./quoted-calls.js";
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
    (calls.length === 1 || request.parallel_tool_calls !== false) &&
    !calls.some((call) => isQuotedFromRequest(call, context))
  );
}

/** What is known of the model's format, apart from its template and its prompt. */
interface FormatClues {
  /** The server or a script shows it. */
  isShown: boolean;
  /** What the user has named, for a server that shows none. */
  named?: Format;
}

function buildContext(
  subject: Subject,
  observed: Observed,
  attempt: Attempt,
  formats: Registry,
  { isShown, named }: FormatClues,
): RepairContext {
  const { template } = observed;
  const context = buildRuleContext(subject, observed, attempt, formats);
  const isRecognised = isShown || formats.recognise({ template, prompt: attempt.prompt }) !== undefined;
  const formatIsKnown = isRecognised && context.format !== undefined;
  if (formatIsKnown || !named) return { ...context, formatIsKnown };
  const recorded = { ...observed, template: undefined };
  const inNamedFormat = { ...subject, format: named.id, formatDeclaration: undefined, recorded };
  return { ...buildRuleContext(inNamedFormat, recorded, attempt, formats), formatIsKnown: true };
}

function decideRepair(
  subject: Subject,
  observed: Observed,
  attempt: Attempt,
  formats: Registry,
  clues: FormatClues,
): Decision | undefined {
  const hasOtherCalls = attempt.legacyCall || attempt.builtInCalls;
  if (asksForSeveralChoices(subject.request) || hasOtherCalls || repliedTooDeep(attempt)) return undefined;
  const context = buildContext(subject, observed, attempt, formats, clues);
  // The template writes calls in a way of its own, so whatever a format of ours reads is not a call of this model's.
  if (context.formatInDoubt) return undefined;
  const decision = recoverStrayCall(context) ?? repairFromRawOutput(context);
  return decision && areAllowed(decision.reply.calls, context) ? decision : undefined;
}

/** `named` is the format of the config file. */
export function decideForExchange(
  exchange: Exchange,
  formats: Registry,
  named?: Format,
): (Decision & { reply: RepairedReply }) | undefined {
  if (exchange.ending !== "complete") return undefined;
  // Only what the server got matters here, and the client's request would be read as well.
  const subject = subjectOfExchange(
    { ...exchange, clientRequest: undefined, changes: undefined },
    "",
    formats,
  );
  const [attempt] = subject.recorded.attempts;
  const described = identifyEngine(exchange).describe(exchange.server, { withTools: true });
  const clues = { isShown: described.format !== undefined, named };
  const decision =
    attempt && subject.live && decideRepair(subject, subject.recorded, attempt, formats, clues);
  if (!decision) return undefined;
  const counts = { promptTokens: exchange.promptTokens, completionTokens: exchange.raw?.tokens?.length };
  return { ...decision, reply: { ...decision.reply, ...counts } };
}

/** The reply that a client of `record --repair` gets for this attempt. Undefined where nothing is repaired. */
export function repairedReply(
  subject: Subject,
  observed: Observed,
  attempt: Attempt,
  formats: Registry,
  named?: Format,
): Reply | undefined {
  const clues = { isShown: observed.author === "script", named };
  return decideRepair(subject, observed, attempt, formats, clues)?.reply;
}
