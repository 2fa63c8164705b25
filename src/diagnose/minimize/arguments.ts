// Passes over the arguments in a raw output. They know no format's syntax: the reference parser checks each cut.
import { callValue, type ExpectedCall } from "../../core/expectation.js";
import type { Reading, Span } from "../../core/reading.js";
import { type Json, stringifyJson } from "../../util/json.js";
import { unicodeEscape } from "../../util/text.js";
import { callSpans, spliced } from "./output.js";
import type { Pass, Reduction } from "./reduction.js";
import { edited, listSlots, removal, type Slot, shrinkText, UNIT } from "./shrink.js";

/** How many words and signs of syntax may stand on either side of a key and its value. */
const MARGIN = 14;

/** Where a member or an item stands in the output, less the syntax around it. */
interface Place {
  slot: Slot;
  start: number;
  end: number;
  /** Where the text of a string begins. */
  textStart?: number;
}

/** The ways in which a value may be written. Of a list or an object, only its start. */
function spellings(value: Json | undefined): string[] {
  if (typeof value === "object" && value !== null) return [Array.isArray(value) ? "[" : "{"];
  const json = stringifyJson(value);
  if (typeof value !== "string") return [json];
  const escaped = json.slice(1, -1);
  return [value, escaped, escaped.replace(/[^ -~]/g, unicodeEscape)];
}

/** Follows keys and values through the output, in their order. A parent comes before its children. */
function locate(output: string, spans: Span[], values: Json): Place[] {
  const places: Place[] = [];
  let cursor = spans[0]?.end ?? 0;
  const limit = spans.at(-1)?.end ?? 0;
  function advance(value: Json | undefined, within: Pick<Span, "start" | "end">[]): number | undefined {
    for (const { start, end } of within.filter((span) => span.end > cursor)) {
      const from = Math.max(cursor, start);
      const hits = spellings(value).map((text) => ({ text, at: output.slice(from, end).indexOf(text) }));
      const [hit] = hits.filter(({ at }) => at >= 0).sort((a, b) => a.at - b.at);
      if (!hit) continue;
      cursor = from + hit.at + hit.text.length;
      return from + hit.at;
    }
    return undefined;
  }
  function visit(slot: Slot): void {
    const keyStart = Array.isArray(slot.owner) ? undefined : advance(slot.key, [{ start: 0, end: limit }]);
    const place: Place = { slot, start: keyStart ?? cursor, end: cursor };
    places.push(place);
    const valueStart = advance(slot.value, spans.slice(1));
    if (keyStart === undefined) place.start = valueStart ?? place.start;
    if (typeof slot.value === "string") place.textStart = valueStart;
    listSlots(slot.value).forEach(visit);
    place.end = cursor;
  }
  listSlots(values).forEach(visit);
  return places;
}

const callsOf = (reading?: Reading): Required<ExpectedCall>[] => reading?.reply.calls.map(callValue) ?? [];

function placesOf(reduction: Reduction): { calls: Json[]; places: Place[] } {
  const calls = callsOf(reduction.opinion.reading);
  const places = callSpans(reduction).flatMap((spans, index) =>
    locate(reduction.output, spans, calls[index]?.arguments ?? null),
  );
  return { calls, places };
}

/** The cuts that cover a place, shortest first. Each takes the whitespace after it and none before, as a line does. */
function cutsAround(output: string, { start, end }: Place): [number, number][] {
  const offsets = (from: number, to: number): number[] =>
    [...output.slice(from, to).matchAll(UNIT)]
      .filter(([unit]) => unit.trim())
      .map(({ index }) => from + index);
  const starts = offsets(Math.max(0, start - 200), start + 200);
  const at = starts.filter((offset) => offset < start).length;
  const ends = [...offsets(end, end + 200), output.length].slice(0, MARGIN);
  return starts
    .slice(Math.max(0, at - MARGIN), at + 3)
    .flatMap((from) => ends.filter((to) => to > from).map((to): [number, number] => [from, to]))
    .sort(([a, b], [c, d]) => b - a - (d - c));
}

export const dropArguments: Pass = async (reduction) => {
  for (let index = 0; ; ) {
    const { calls, places } = placesOf(reduction);
    const place = places[index];
    if (!place) return;
    const wanted = stringifyJson(edited(calls, [removal(place.slot)]));
    const flaws = reduction.opinion.reading?.malformations.length;
    const shorter = cutsAround(reduction.output, place).find(([start, end]) => {
      const reading = reduction.examiner.read(reduction.best, spliced(reduction.output, start, end));
      return reading?.malformations.length === flaws && stringifyJson(callsOf(reading)) === wanted;
    });
    if (!shorter || !(await reduction.tryOutput(spliced(reduction.output, ...shorter)))) index++;
  }
};

export const shrinkStrings: Pass = async (reduction) => {
  const strings = placesOf(reduction).places.flatMap(({ textStart, end }) =>
    textStart === undefined || end - textStart < 2 ? [] : [{ start: textStart, end }],
  );
  const { output: whole } = reduction;
  if (
    await reduction.tryOutput(
      strings.reduceRight((text, { start, end }) => spliced(text, start, end, "a"), whole),
    )
  )
    return;
  for (const { start, end } of strings.toReversed()) {
    const { output } = reduction;
    await shrinkText(output.slice(start, end), "a", (text) =>
      reduction.tryOutput(spliced(output, start, end, text)),
    );
  }
};
