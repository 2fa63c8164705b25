// Passes over the raw output. Markers keep the layout that the model gave them: a server need not read another.

import { groupSpansByCall, type Span } from "../../core/reading.js";
import { plainAnswer } from "../../formats/plain-answer.js";
import { findFirstFailing, findNeeded } from "../../util/halving.js";
import { anyOf, escapeRegExp } from "../../util/text.js";
import type { Pass, Reduction } from "./reduction.js";
import { shrinkText, UNIT } from "./shrink.js";

const STAND_IN = "OK";

export const spliced = (text: string, start: number, end: number, insert = ""): string =>
  text.slice(0, start) + insert + text.slice(end);

const listSpans = ({ opinion }: Reduction): Span[] => opinion.reading?.spans ?? [];
const isText = ({ type }: Span): boolean => type === "content" || type === "reasoning";

/** For each call, its name and its arguments, in the order in which they stand. */
export const callSpans = (reduction: Reduction): Span[][] =>
  groupSpansByCall(listSpans(reduction)).map(({ name, arguments: spans }) =>
    [...(name ? [name] : []), ...spans].sort((a, b) => a.start - b.start),
  );

export const answerPlainly: Pass = async (reduction) => {
  const { format, thinkingOpen } = reduction.opinion;
  await reduction.tryOutput(plainAnswer(format, thinkingOpen));
};

/** Cuts from one call's name to the next one's, which leaves the markers between calls as they were. */
export const dropCalls: Pass = async (reduction) => {
  const { output } = reduction;
  const calls = callSpans(reduction).map((spans, index, all) => ({
    start: spans[0]?.start ?? 0,
    end: spans.at(-1)?.end ?? 0,
    next: all[index + 1]?.[0]?.start,
  }));
  const [first, last] = [calls[0], calls.at(-1)];
  if (!first || !last) return;
  await findNeeded(calls, async (kept) => {
    const body = kept.map(({ start, end, next }, index) =>
      output.slice(start, index < kept.length - 1 ? next : end),
    );
    return kept.length > 0 && reduction.tryOutput(spliced(output, first.start, last.end, body.join("")));
  });
};

/** A think block, a message that comes before another, or the text beside calls. */
export const dropTexts: Pass = async (reduction) => {
  const { format, thinkingOpen } = reduction.opinion;
  const { open, close } = format?.thinking ?? {};
  if (open && close && !thinkingOpen)
    await reduction.tryOutput(
      reduction.output.replace(
        new RegExp(`^(\\s*)${escapeRegExp(open)}.*?${escapeRegExp(close)}\\s*`, "s"),
        "$1",
      ),
    );
  const [opener] = new RegExp(`^(?:${anyOf(format?.markers ?? [])})`).exec(reduction.output) ?? [];
  const text = listSpans(reduction).find(isText);
  const again = opener && text ? reduction.output.indexOf(opener, text.end) : -1;
  if (again > 0) await reduction.tryOutput(reduction.output.slice(again));
  if (callSpans(reduction).length === 0) return;
  for (const { type, start, end } of listSpans(reduction).toReversed())
    if (type === "content") await reduction.tryOutput(spliced(reduction.output, start, end));
};

export const shrinkTexts: Pass = async (reduction) => {
  const { malformations = [] } = reduction.opinion.reading ?? {};
  const cutAt = reduction.best.cut_off ? Math.min(...malformations.map(({ offset }) => offset)) : Infinity;
  // What a token limit left of a call is no free text.
  const texts = listSpans(reduction).filter((span) => isText(span) && span.end < cutAt);
  for (const { start, end } of texts.toReversed()) {
    const { output } = reduction;
    await shrinkText(output.slice(start, end), STAND_IN, (text) =>
      reduction.tryOutput(spliced(output, start, end, text)),
    );
  }
};

/** A token limit could have struck at any earlier place. */
export const cutEarlier: Pass = async (reduction) => {
  if (!reduction.best.cut_off) return;
  const markers = anyOf(reduction.opinion.format?.markers ?? []);
  const units = reduction.output.match(new RegExp(`${markers}|${UNIT.source}`, "gsu")) ?? [];
  await findFirstFailing(units.length, (count) => reduction.tryOutput(units.slice(0, count).join("")));
};
