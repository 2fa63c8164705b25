// What became of each part of a raw output.

import { callValue, type ExpectedCall } from "../../../core/expectation.js";
import { groupSpansByCall, type Span } from "../../../core/reading.js";
import type { AssistantMessage } from "../../../core/reply.js";
import { traceCalls } from "./call-traces.js";
import { type Range, trimmed, uncovered } from "./rewritten.js";
import { TextTracer } from "./text-traces.js";
import type { Field, Trace } from "./traces.js";
import { extentOf, readName } from "./written-calls.js";

export interface SpanMap {
  fields: Field[];
  traces: Trace[];
}

export interface Written {
  raw: string;
  /** Absent where the format is not known. */
  spans?: Span[];
  calls?: ExpectedCall[];
}

function textFields({ reasoning_content, content }: AssistantMessage): Field[] {
  const fields: Field[] = [
    { path: "reasoning_content", text: reasoning_content ?? "", type: "reasoning" },
    { path: "content", text: content ?? "", type: "content" },
  ];
  return fields.filter(({ text }) => text);
}

export function buildSpanMap(written: Written | undefined, reply: AssistantMessage | null): SpanMap {
  if (!reply) return { fields: [], traces: [] };
  const { raw = "", spans } = written ?? {};
  const replied = reply.tool_calls?.map((call) => callValue(call.function)) ?? [];
  const callSpans = groupSpansByCall(spans ?? []);
  // Without a reading that fits the spans, the names are all that is known of what the model meant.
  const fits = written?.calls?.length === callSpans.length;
  const named = callSpans.map(({ name }) => ({ name: name ? readName(raw, name) : "" }));
  const calls = traceCalls(raw, callSpans, (fits && written?.calls) || named, replied);
  const texts = textFields(reply);
  const fields = [...texts, ...calls.fields];
  if (!written) return { fields, traces: [] };

  const claimed = calls.delivered.map(extentOf);
  const tracer = new TextTracer(raw, spans ?? [{ type: "marker", start: 0, end: raw.length }], claimed);
  tracer.trace([...texts, ...calls.loose].filter(({ text }) => text.trim()));
  // With no reading, nothing says what a part should have become.
  if (!spans)
    return {
      fields,
      traces: tracer.traces.filter(({ raw }) => raw).map((trace) => ({ ...trace, outcome: "kept" })),
    };

  const traces = [...calls.traces, ...tracer.traces];
  const covered = [...claimed, ...tracer.traces.flatMap(({ raw }) => (raw ? [raw] : []))];
  for (const { type, start, end } of spans)
    for (const range of type === "marker" ? [] : uncovered(trimmed(raw, [start, end]), covered))
      traces.push({ outcome: "lost", raw: range });
  return { fields, traces };
}

/** A stretch of text that looks the same throughout. */
export interface Piece {
  range: Range;
  span?: Span;
  traces: Trace[];
}

/** Cuts a text wherever a span or a trace begins or ends. `side` says which of a trace's ranges lies in it. */
export function piecesOf(
  length: number,
  spans: Span[],
  traces: Trace[],
  side: "raw" | "at",
  pinnedAt = 0,
): Piece[] {
  const ofTraces = traces.flatMap((trace) => trace[side] ?? []);
  const edges = [0, length, pinnedAt, ...spans.map(({ start }) => start), ...ofTraces];
  const sorted = [...new Set(edges)].filter((edge) => edge <= length).sort((a, b) => a - b);
  const pieces = sorted
    .slice(1)
    .map((end, index): Piece => ({ range: [sorted[index] ?? 0, end], traces: [] }));
  const indexOf = new Map(sorted.map((edge, index) => [edge, index]));
  const within = (start: number, end: number): Piece[] => pieces.slice(indexOf.get(start), indexOf.get(end));
  for (const span of spans) for (const piece of within(span.start, span.end)) piece.span = span;
  const gaps: Piece[] = [];
  for (const trace of traces) {
    const range = trace[side];
    if (!range) continue;
    // What was lost leaves a gap of no width in its field.
    if (range[0] === range[1] && trace.outcome === "lost") gaps.push({ range, traces: [trace] });
    for (const piece of within(...range)) piece.traces.push(trace);
  }
  return [...gaps, ...pieces].sort((a, b) => a.range[0] - b.range[0]);
}
