// Whether text that the server left in a reply was a call. The client will run it, so doubt means no.

import { randomBytes } from "node:crypto";
import { looksForCalls } from "../../assert/comparable-fields.js";
import { outsideCode } from "../../assert/markers.js";
import { buildRuleContext, type RuleContext } from "../../assert/rule-context.js";
import { findStrayCall, isJsonAnswer } from "../../assert/stray-calls.js";
import type { Exchange, Repair } from "../../core/exchange.js";
import type { ToolCall } from "../../core/reply.js";
import { readToolChoice } from "../../core/request.js";
import type { Registry } from "../../formats/registry.js";
import { subjectOfExchange } from "../../traffic/subject.js";
import { asNumber } from "../../util/json.js";
import { alphanumeric, anyOf } from "../../util/text.js";
import { beginsQuotation, CallStart, listCallOpeners, repairableTools } from "./call-start.js";

const namesOf = (calls: ToolCall[]): string => calls.map(({ name }) => name).join(" ");

function allowed(calls: ToolCall[], { tools, subject: { request } }: RuleContext): boolean {
  const { only = tools.map(({ name }) => name) } = readToolChoice(request);
  return (
    calls.every(({ name }) => only.includes(name)) &&
    (calls.length === 1 || request.parallel_tool_calls !== false)
  );
}

/** Whether the text from `offset` on is shown, not meant: set off as a quotation, or copied from the request. */
function isQuotation(text: string, offset: number, context: RuleContext): boolean {
  const before = text.slice(0, offset);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const written = alphanumeric(text.slice(offset));
  return (
    beginsQuotation(line) ||
    // With no marker around it, JSON is a call only where it is all that was said.
    (text.charAt(offset) === "{" && (before.trim() !== "" || isJsonAnswer(context, text))) ||
    context.history.some(
      (message) => ["user", "tool"].includes(message.role) && alphanumeric(message.text).includes(written),
    )
  );
}

/** The raw output tells a call from a draft in thinking that closed, and has the values as they were written. */
function confirmed(calls: ToolCall[], { attempt, reading }: RuleContext): ToolCall[] | undefined {
  if (attempt.raw === undefined) return calls;
  if (!reading || reading.malformations.some(({ intentClear }) => !intentClear)) return undefined;

  const inDoubt = reading.ambiguities.some(({ fields }) => fields.includes("tool_calls"));
  return !inDoubt && namesOf(reading.reply.calls) === namesOf(calls) ? reading.reply.calls : undefined;
}

export function decideRepair(exchange: Exchange, formats: Registry): Repair | undefined {
  const subject = subjectOfExchange(exchange, "", formats);
  const [attempt] = subject.recorded.attempts;
  const reply = attempt?.reply;
  if (
    subject.api !== "chat" ||
    !reply ||
    attempt.failure ||
    reply.calls.length > 0 ||
    reply.finishReason !== "stop" ||
    asNumber(subject.request.n ?? 1) > 1
  )
    return undefined;
  const context = buildRuleContext(subject, subject.recorded, attempt, formats);
  // Where an answer follows the reasoning, a call in the reasoning was a draft.
  const [field, text] = reply.content.trim()
    ? (["content", reply.content] as const)
    : (["reasoning_content", reply.reasoning] as const);
  const stray = looksForCalls(context)
    ? findStrayCall(text, context, context.format && [context.format])
    : undefined;
  // Without an opener there was nothing to hold the text back by.
  if (!stray?.finalCalls || !formats.callOpeners.some((opener) => text.startsWith(opener, stray.offset)))
    return undefined;
  // The client has already been given a text that the proxy saw no reason to hold.
  if (!new CallStart(listCallOpeners(formats), repairableTools(subject.request)).add(text).found)
    return undefined;
  // After another opener, it may be text inside the argument of a call that never ended.
  const [opener] = outsideCode(text, anyOf(formats.callOpeners));
  if (attempt.raw === undefined && opener?.offset !== stray.offset) return undefined;
  if (isQuotation(text, stray.offset, context)) return undefined;
  const calls = confirmed(stray.finalCalls, context);
  if (!calls || !allowed(calls, context)) return undefined;
  // Nine letters and digits, since Mistral's templates refuse any other id.
  return {
    field,
    offset: stray.offset,
    calls: calls.map((call) => ({ ...call, id: randomBytes(5).toString("hex").slice(1) })),
  };
}
