import { isObject, type Json, tryParseJson } from "../util/json.js";
import type { Reply, ToolCall } from "./reply.js";

export const FIELDS = ["tool_calls", "reasoning_content", "content", "finish_reason"] as const;
export type Field = (typeof FIELDS)[number];

export type ExpectedCall = { name: string; arguments?: Json };

/** What a reply should hold. A field that is left out is not checked. */
export interface Expectation {
  content?: string | null;
  reasoning_content?: string | null;
  tool_calls?: ExpectedCall[] | null;
  finish_reason?: string | null;
}

/** Arguments as a value. Text that is no JSON object stays text, and so equals no object. */
export function callValue(call: Pick<ToolCall, "name" | "arguments">): Required<ExpectedCall> {
  const value = tryParseJson(call.arguments);
  return { name: call.name, arguments: isObject(value) ? value : call.arguments };
}

/** The expectation that `reply` meets exactly, less the `unchecked` fields. */
export function toExpectation(reply: Reply, unchecked: ReadonlySet<Field> = new Set()): Expectation {
  const all: Required<Expectation> = {
    reasoning_content: reply.reasoning,
    content: reply.content,
    tool_calls: reply.calls.map(callValue),
    finish_reason: reply.finishReason,
  };
  return Object.fromEntries(Object.entries(all).filter(([field]) => !unchecked.has(field as Field)));
}
