// Whether text that the server left in a reply was a call. The client will run it, so doubt means no.

import { outsideCode } from "../../assert/markers.js";
import type { RuleContext } from "../../assert/rule-context.js";
import { findStrayCall, isJsonAnswer } from "../../assert/stray-calls.js";
import type { ToolCall } from "../../core/reply.js";
import { anyOf } from "../../util/text.js";
import { beginsQuotation, CallStart, listCallOpeners, repairableTools } from "./call-start.js";
import { type Decision, listMarkedOpeners, type RepairContext, withIds } from "./decision.js";

const namesOf = (calls: ToolCall[]): string => calls.map(({ name }) => name).join(" ");

/** The calls that end a text, unless they are set off as a quotation. */
export function findFinalCalls(
  text: string,
  context: RuleContext,
): { offset: number; calls: ToolCall[] } | undefined {
  const stray = findStrayCall(text, context, context.format && [context.format]);
  if (!stray?.finalCalls) return undefined;
  const before = text.slice(0, stray.offset);
  const isQuoted = beginsQuotation(before.slice(before.lastIndexOf("\n") + 1));
  return isQuoted ? undefined : { offset: stray.offset, calls: stray.finalCalls };
}

/** Whether the model's format lets a call begin here. Without markers, only a format that is known does. */
function mayBeginAt(text: string, offset: number, isContent: boolean, context: RepairContext): boolean {
  const { format, formatIsKnown, formats } = context;
  const begins = (opener: string): boolean => text.startsWith(opener, offset);
  if ((format ? [format] : formats.formats).flatMap(listMarkedOpeners).some(begins)) return true;
  if (!formatIsKnown || !isContent || !format?.callOpeners.some(begins)) return false;
  // JSON is a call only where it is all that was said.
  return !begins("{") || (text.slice(0, offset).trim() === "" && !isJsonAnswer(context, text));
}

/** The raw output tells a call from a draft in thinking that closed, and has the values as they were written. */
function confirmed(calls: ToolCall[], { attempt, reading }: RuleContext): ToolCall[] | undefined {
  if (attempt.raw === undefined) return calls;
  if (!reading || reading.malformations.some(({ intentClear }) => !intentClear)) return undefined;

  const inDoubt = reading.ambiguities.some(({ fields }) => fields.includes("tool_calls"));
  return !inDoubt && namesOf(reading.reply.calls) === namesOf(calls) ? reading.reply.calls : undefined;
}

export function recoverStrayCall(context: RepairContext): Decision | undefined {
  const { subject, attempt, formats } = context;
  const { reply } = attempt;
  if (!reply || attempt.failure || reply.calls.length > 0 || reply.finishReason !== "stop") return undefined;
  // Where an answer follows the reasoning, a call in the reasoning was a draft.
  const [field, text] = reply.content.trim()
    ? (["content", reply.content] as const)
    : (["reasoning_content", reply.reasoning] as const);
  const stray = findFinalCalls(text, context);
  if (!stray || !mayBeginAt(text, stray.offset, field === "content", context)) return undefined;
  // The client has already been given a text that the proxy saw no reason to hold.
  if (!new CallStart(listCallOpeners(formats), repairableTools(subject.request)).add(text).found)
    return undefined;
  // After another opener, it may be text inside the argument of a call that never ended.
  const [opener] = outsideCode(text, anyOf(formats.callOpeners));
  if (attempt.raw === undefined && opener?.offset !== stray.offset) return undefined;
  const found = confirmed(stray.calls, context);
  if (!found) return undefined;
  const calls = withIds(found, []);
  const kept = { [field === "content" ? "content" : "reasoning"]: text.slice(0, stray.offset) };
  return {
    repair: { fault: "call-left", field, offset: stray.offset, calls },
    reply: { ...reply, ...kept, calls, finishReason: "tool_calls" },
  };
}
