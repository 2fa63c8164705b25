import type { Field } from "./expectation.js";
import type { Reply, ToolCall } from "./reply.js";

export type SpanType = "reasoning" | "content" | "marker" | "name" | "argument";

/** A stretch of raw output and what it should become. Offsets count UTF-16 code units. */
export interface Span {
  type: SpanType;
  start: number;
  end: number;
}

/** The output departs from its format here. */
export interface Malformation {
  type: "malformed";
  offset: number;
  message: string;
  /** True when the parser could still tell what was meant. */
  intentClear: boolean;
  /** The parser stopped at a limit of its own, so the output may well be right. */
  pastLimit?: boolean;
}

/** Sound parsers disagree about this place, so a server may fill these fields otherwise. */
export interface Ambiguity {
  type: "ambiguous";
  offset: number;
  message: string;
  fields: Field[];
}

/** Spans arrive in order and cover the input. A call is announced only once it is complete. */
export type ParseEvent =
  | (Span & { type: "reasoning" | "content"; text: string })
  | (Span & { type: "marker" | "name" | "argument" })
  | { type: "call"; offset: number; call: ToolCall }
  | Malformation
  | Ambiguity;

/** All that a reference parser reads in one raw output. */
export interface Reading {
  reply: Reply;
  spans: Span[];
  malformations: Malformation[];
  ambiguities: Ambiguity[];
}

export interface CallSpans {
  name?: Span;
  arguments: Span[];
}

/** A call in JSON may have its arguments before its name. */
export function groupSpansByCall(spans: Span[]): CallSpans[] {
  const calls: CallSpans[] = [];
  for (const span of spans) {
    const last = calls.at(-1);
    const nameFirst = last?.name && last.name.start < (last.arguments[0]?.start ?? Infinity);
    if (span.type === "name") {
      if (last && !last.name) last.name = span;
      else calls.push({ name: span, arguments: [] });
    } else if (span.type === "argument") {
      if (last && (nameFirst || !last.name)) last.arguments.push(span);
      else calls.push({ arguments: [span] });
    }
  }
  return calls;
}
