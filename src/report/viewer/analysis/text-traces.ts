// Traces the reasoning and the content of a reply back to the raw output.
import type { Span } from "../../../core/reading.js";
import { changesBetween } from "./changes.js";
import { type Range, trimmed, uncovered } from "./rewritten.js";
import { type Field, isToken, type Trace } from "./traces.js";

/** Shorter stretches agree by chance. */
const MIN_MOVED = 4;

/** Several ranges of the raw output, read as one text. */
class Joined {
  readonly text: string;

  constructor(
    raw: string,
    readonly ranges: Range[],
  ) {
    this.text = ranges.map((range) => raw.slice(...range)).join("");
  }

  /** Each stretch of raw output within a range of the text, with its offset in that range. */
  *parts([from, to]: Range): Generator<[raw: Range, offset: number]> {
    let at = 0;
    for (const [start, end] of this.ranges) {
      const [low, high] = [Math.max(from, at), Math.min(to, at + end - start)];
      if (low < high) yield [[start + low - at, start + high - at], low - from];
      at += end - start;
    }
  }
}

const isOfCall = ({ type }: Field): boolean => type === "name" || type === "argument";
const rangeOf = ({ start, end }: Span): Range => [start, end];

export class TextTracer {
  readonly traces: Trace[] = [];

  /** `claimed` is what has become a call. */
  constructor(
    readonly raw: string,
    readonly spans: Span[],
    readonly claimed: Range[],
  ) {}

  /** The sure ways come first, for all fields, so that the diff has only the rest to explain. */
  trace(fields: Field[]): void {
    const rest = fields.filter((field) => !this.#asWritten(field)).filter((field) => !this.#verbatim(field));
    for (const field of rest) this.#byDiff(field, this.#matchEdge(field));
  }

  /** What the field should hold. */
  #ownText({ type }: Field): Joined {
    return new Joined(this.raw, this.spans.filter((span) => span.type === type).map(rangeOf));
  }

  #asWritten(field: Field): boolean {
    const own = this.#ownText(field);
    if (isOfCall(field) || own.text.trim() !== field.text.trim()) return false;
    this.#match(own, trimmed(own.text), field, trimmed(field.text)[0]);
    return true;
  }

  #verbatim(field: Field): boolean {
    const text = field.text.trim();
    const own = this.spans.find(({ type }) => type === field.type)?.start;
    const found = [this.raw.indexOf(text, own), this.raw.indexOf(text)].find((at) => at >= 0);
    if (found === undefined) return false;
    const all = new Joined(this.raw, [[0, this.raw.length]]);
    this.#match(all, [found, found + text.length], field, field.text.indexOf(text));
    return true;
  }

  /** A field may begin or end with all that it should hold, which a diff could miss. Gives the range that is left. */
  #matchEdge(field: Field): Range {
    const [first, last] = trimmed(field.text);
    const own = this.#ownText(field);
    const text = own.text.trim();
    const atStart = field.text.startsWith(text, first);
    if (isOfCall(field) || !text || !(atStart || field.text.endsWith(text, last))) return [first, last];
    this.#match(own, trimmed(own.text), field, atStart ? first : last - text.length);
    return atStart ? [first + text.length, last] : [first, last - text.length];
  }

  /** Explains a range of the field by what is left of the raw output. */
  #byDiff(field: Field, [first, last]: Range): void {
    const taken = [...this.claimed, ...this.traces.flatMap(({ raw }) => (raw ? [raw] : []))];
    const left = new Joined(this.raw, uncovered([0, this.raw.length], taken));
    const isOwn = ([start, end]: Range): boolean =>
      this.spans.some((span) => span.type === field.type && span.start <= start && end <= span.end);
    const rest = field.text.slice(first, last);
    // The brackets of a token that was never written would agree with those of other markers.
    if (isToken(rest.trim()) && !left.text.includes(rest.trim())) {
      this.traces.push({ outcome: "added", field, at: trimmed(field.text, [first, last]) });
      return;
    }
    let [from, to] = [0, first];
    for (const change of changesBetween(left.text, rest)) {
      const range: Range = [from, from + change.left.length];
      const at: Range = [to, to + change.right.length];
      [from, to] = [range[1], at[1]];
      const parts = [...left.parts(range)].map(([raw]) => raw);
      const own = parts.length > 0 && parts.every(isOwn);
      if (change.same && (own || change.left.trim().length >= MIN_MOVED))
        this.#match(left, range, field, at[0]);
      else if (own)
        for (const raw of parts)
          this.traces.push({ outcome: change.right ? "altered" : "lost", raw, field, at });
      else if (change.right) this.traces.push({ outcome: "added", field, at });
    }
  }

  /** Notes that `range` of `source` stands in the field from `offset` on. */
  #match(source: Joined, range: Range, field: Field, offset: number): void {
    for (const [[from, to], shift] of source.parts(range))
      for (const span of this.spans) {
        const raw: Range = [Math.max(from, span.start), Math.min(to, span.end)];
        if (raw[0] >= raw[1]) continue;
        const start = offset + shift + raw[0] - from;
        const at: Range = [start, start + raw[1] - raw[0]];
        const outcome = span.type === field.type ? "kept" : "moved";
        const last = this.traces.at(-1);
        const isAlike = last?.outcome === outcome && last.field === field;
        if (isAlike && last.raw?.[1] === raw[0] && last.at?.[1] === at[0])
          [last.raw[1], last.at[1]] = [raw[1], at[1]];
        else this.traces.push({ outcome, raw, field, at });
      }
  }
}
