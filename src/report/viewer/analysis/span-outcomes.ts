// Puts a span map into words.

import { groupSpansByCall, type Span } from "../../../core/reading.js";
import { groupBy } from "../../../util/group-by.js";
import { clip, plural } from "../../../util/text.js";
import { isToken, type SpanOutcome, type Trace } from "./traces.js";
import { readName } from "./written-calls.js";

export interface Told {
  outcome: SpanOutcome;
  /** What it happened to, and then what happened. */
  subject: string;
  verb: string;
  path?: string;
  traces: Trace[];
}

const INVISIBLE: [RegExp, string][] = [
  [/^ +$/, "space"],
  [/^\t+$/, "tab"],
  [/^\n+$/, "line break"],
  [/^\s+$/, "whitespace character"],
];

function amount(texts: string[]): string {
  const text = texts.join("");
  const [, noun] = INVISIBLE.find(([pattern]) => pattern.test(text)) ?? [];
  if (noun) return plural(text.length, noun);
  return texts.length === 1 && text.length <= 24 ? `“${text}”` : plural(text.length, "character");
}

function subjectOf(raw: string, spans: Span[], traces: Trace[]): string {
  const ranges = traces.flatMap((trace) => (trace.raw ? [trace.raw] : []));
  if (ranges.length === 0) {
    const added = traces.map(({ field, at = [0, 0] }) => field?.text.slice(...at) ?? "");
    return isToken(added.join("")) ? `the token “${added.join("")}”` : amount(added);
  }
  const covers = (span: Span): boolean =>
    ranges.some(([start, end]) => start <= span.start && span.end <= end);
  const touches = (span: Span): boolean =>
    ranges.some(([start, end]) => start < span.end && span.start < end);
  const names = groupSpansByCall(spans).flatMap(({ name }) =>
    name && covers(name) ? [clip(readName(raw, name), 40)] : [],
  );
  const inName = traces.every(({ field }) => field?.type === "name");
  const types = new Set(spans.filter(touches).map(({ type }) => type));
  const texts = (["reasoning", "content"] as const).filter((type) => types.has(type));
  const size = amount(ranges.map((range) => raw.slice(...range)));
  const calls = names.length > 1 ? plural(names.length, "call") : `the call to ${names[0]}`;
  if (names.length > 0 && !inName) return [...texts.map((type) => `the ${type}`), calls].join(" and ");
  if (texts.length > 0 && !traces.some(({ field }) => field && types.has(field.type)))
    return `${size} of ${texts.join(" and ")}`;
  return types.size === 1 && types.has("marker") && size.startsWith("“")
    ? `the marker ${size.replace(/\s+/g, "")}`
    : size;
}

const VERBS: Record<SpanOutcome, [withField: string, without: string]> = {
  kept: ["arrived in", ""],
  lost: ["lost from", "reached no field"],
  moved: ["landed in", ""],
  altered: ["altered in", ""],
  added: ["added to", ""],
};

export function tell(raw: string, spans: Span[], traces: Trace[]): Told | undefined {
  const [first] = traces;
  if (!first) return undefined;
  const { outcome, field, note } = first;
  const verb = note ? `changed ${note}, in` : VERBS[outcome][field ? 0 : 1];
  return { outcome, subject: subjectOf(raw, spans, traces), verb, path: field?.path, traces };
}

/** One sentence for each field and each way in which it departs from the raw output. */
export function departures(raw: string, spans: Span[], traces: Trace[]): Told[] {
  const departing = traces.filter(({ outcome }) => outcome !== "kept");
  const groups = groupBy(departing, ({ outcome, field }) => `${outcome} ${field?.path}`);
  return [...groups.values()].flatMap((group) => tell(raw, spans, group) ?? []);
}
