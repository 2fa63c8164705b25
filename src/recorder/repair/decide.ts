// Whether text that the server left in a reply was a call. The client will run it, so doubt means no.

import { randomBytes } from "node:crypto";
import { skeleton } from "../../assert/audit/skeleton.js";
import { outsideCode } from "../../assert/markers.js";
import { looksForCalls } from "../../assert/settled.js";
import { findStrayCall, isJsonAnswer } from "../../assert/stray-calls.js";
import { type Trial, trialOf } from "../../assert/trial.js";
import type { Registry } from "../../formats/registry.js";
import type { Exchange, Repair } from "../../model/exchange.js";
import { asNumber } from "../../model/number.js";
import type { ToolCall } from "../../model/reply.js";
import { toolChoiceOf } from "../../model/request.js";
import { anyOf } from "../../model/text.js";
import { subjectOfExchange } from "../subject.js";
import { beginsQuotation, CallStart, callOpenersOf, repairableTools } from "./call-start.js";

const namesOf = (calls: ToolCall[]): string => calls.map(({ name }) => name).join(" ");

function allowed(calls: ToolCall[], { tools, subject: { request } }: Trial): boolean {
  const { only = tools.map(({ name }) => name) } = toolChoiceOf(request);
  return (
    calls.every(({ name }) => only.includes(name)) &&
    (calls.length === 1 || request.parallel_tool_calls !== false)
  );
}

/** Whether the text from `offset` on is shown, not meant: set off as a quotation, or copied from the request. */
function isQuotation(text: string, offset: number, trial: Trial): boolean {
  const before = text.slice(0, offset);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const written = skeleton(text.slice(offset));
  return (
    beginsQuotation(line) ||
    // With no marker around it, JSON is a call only where it is all that was said.
    (text.charAt(offset) === "{" && (before.trim() !== "" || isJsonAnswer(trial, text))) ||
    trial.history.some(
      (message) => ["user", "tool"].includes(message.role) && skeleton(message.text).includes(written),
    )
  );
}

/** The raw output tells a call from a draft in thinking that closed, and has the values as they were written. */
function confirmed(calls: ToolCall[], { attempt, reading }: Trial): ToolCall[] | undefined {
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
  const trial = trialOf(subject, subject.recorded, attempt, formats);
  // Where an answer follows the reasoning, a call in the reasoning was a draft.
  const [field, text] = reply.content.trim()
    ? (["content", reply.content] as const)
    : (["reasoning_content", reply.reasoning] as const);
  const stray = looksForCalls(trial) ? findStrayCall(text, trial, trial.format && [trial.format]) : undefined;
  // Without an opener there was nothing to hold the text back by.
  if (!stray?.finalCalls || !formats.callOpeners.some((opener) => text.startsWith(opener, stray.offset)))
    return undefined;
  // The client has already been given a text that the proxy saw no reason to hold.
  if (!new CallStart(callOpenersOf(formats), repairableTools(subject.request)).add(text).found)
    return undefined;
  // After another opener, it may be text inside the argument of a call that never ended.
  const [opener] = outsideCode(text, anyOf(formats.callOpeners));
  if (attempt.raw === undefined && opener?.offset !== stray.offset) return undefined;
  if (isQuotation(text, stray.offset, trial)) return undefined;
  const calls = confirmed(stray.finalCalls, trial);
  if (!calls || !allowed(calls, trial)) return undefined;
  // Nine letters and digits, since Mistral's templates refuse any other id.
  return {
    field,
    offset: stray.offset,
    calls: calls.map((call) => ({ ...call, id: randomBytes(5).toString("hex").slice(1) })),
  };
}
