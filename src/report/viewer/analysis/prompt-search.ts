// Searches a prompt for the texts of a request, by their letters and digits as the prompt audit does.
import { alphanumeric } from "../../../util/text.js";
import { indexOfWord, type Range, type Rewritten, rewrite, verbatim } from "./rewritten.js";

/** Room for what a template puts between two parts of one definition or call. */
export const SLACK = 300;
/** Fewer letters than this are in too many words. */
const SHORTEST_LOOSE_TEXT = 8;

/** Letters and digits alone, which stay the same however a template quotes and escapes. */
const normalize = (text: string): Rewritten =>
  rewrite(
    verbatim(text),
    /\\+(?:u\p{AHex}{4}|[bfnrt])?|[^\p{L}\p{N}\\]+/gu,
    (found) => alphanumeric(found) && String.fromCharCode(Number.parseInt(found.slice(-4), 16)),
  );

export class PromptSearch {
  readonly #taken: Range[] = [];
  #normalized: Rewritten | undefined;

  constructor(readonly text: string) {}

  /** The places from `from` on that are not taken: those that have the text exactly, or else those with its letters. */
  *findAll(wanted: string, from = 0, reach = Infinity): Generator<Range> {
    const text = wanted.trim();
    let found = false;
    const near = this.text.slice(from, from + reach + text.length);
    for (let at = indexOfWord(near, text); at >= 0; at = indexOfWord(near, text, at + 1)) {
      if (!this.#isFree(from + at)) continue;
      found = true;
      yield [from + at, from + at + text.length];
    }
    if (!found) yield* this.#findLoosely(text, from, reach);
  }

  find(wanted: string, from = 0, reach = Infinity): Range | undefined {
    const [first] = this.findAll(wanted, from, reach);
    return first;
  }

  take(range: Range | undefined): Range | undefined {
    if (range) this.#taken.push(range);
    return range;
  }

  /** Widens a range to the ends of its lines, where those are near and belong to nothing else. */
  fillLines(range: Range): void {
    const [start, end] = [this.text.lastIndexOf("\n", range[0]) + 1, this.text.indexOf("\n", range[1])];
    const isGap = (from: number, to: number): boolean =>
      from < to && to - from < SLACK && !this.#taken.some((other) => other[0] < to && from < other[1]);
    if (isGap(start, range[0])) range[0] = start;
    if (isGap(range[1], end)) range[1] = end;
  }

  *#findLoosely(text: string, from: number, reach: number): Generator<Range> {
    const needle = normalize(text).text;
    if (!needle || (needle.length < SHORTEST_LOOSE_TEXT && needle === text)) return;
    this.#normalized ??= normalize(this.text);
    const { text: letters, toSource, fromSource } = this.#normalized;
    const start = fromSource(from);
    const near = letters.slice(start, start + reach + needle.length);
    for (let at = near.indexOf(needle); at >= 0; at = near.indexOf(needle, at + 1)) {
      const range: Range = [toSource(start + at), toSource(start + at + needle.length - 1) + 1];
      if (this.#isFree(range[0])) yield range;
    }
  }

  #isFree(offset: number): boolean {
    return !this.#taken.some(([start, end]) => start <= offset && offset < end);
  }
}
