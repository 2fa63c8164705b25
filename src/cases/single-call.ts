// A reply that repeats a call may have had no choice. Its case asks whether the turn can end after one call.
import { findLoopInReply } from "../assert/loops.js";
import type { RuleContext } from "../assert/rule-context.js";
import { type CallSpans, groupSpansByCall, type Reading } from "../core/reading.js";
import { readOutput } from "../formats/subject-reading.js";

/** No format has more syntax than this between two calls. */
const LONGEST_GAP = 200;

const listSpans = (call: CallSpans | undefined) =>
  call ? [...call.arguments, ...(call.name ? [call.name] : [])] : [];

/**
 * The raw output up to where its second call begins, closed as its format needs. The text between the two calls is
 * kept, since a grammar may allow the end of the turn before it and not after it.
 */
export function cutToSingleCall(context: RuleContext): string | undefined {
  const { subject, format, reading, thinkingOpen } = context;
  const { raw } = context.attempt;
  if (!format || !reading || raw === undefined || !findLoopInReply(reading.reply.calls)) return undefined;
  const [first, second] = groupSpansByCall(reading.spans).map(listSpans);
  if (!first || !second) return undefined;
  const earliest = Math.max(...first.map(({ end }) => end));
  const latest = Math.min(earliest + LONGEST_GAP, ...second.map(({ start }) => start));

  const textBefore = reading.spans
    .filter(({ type, end }) => type === "content" && end <= earliest)
    .map(({ start, end }) => raw.slice(start, end))
    .join("");
  const isSingleCall = ({ reply, malformations }: Reading): boolean =>
    malformations.length === 0 && reply.calls.length === 1 && reply.content.trim() === textBefore.trim();
  const closings = ["", "]", ...format.markers, ...format.markers.map((marker) => `]${marker}`)];
  for (const closing of closings)
    for (let end = latest; end >= earliest; end--) {
      const output = raw.slice(0, end) + closing;
      if (isSingleCall(readOutput(subject, format, output, thinkingOpen, false))) return output;
    }
  return undefined;
}
