// Finds each call, and each value of its arguments, in the raw output.

import type { CallSpans, Span } from "../../../core/reading.js";
import type { Json } from "../../../util/json.js";
import { type Leaf, textOf } from "./leaves.js";
import { indexOfWord, type Range, type Rewritten, unescaped, verbatim } from "./rewritten.js";

export interface Located {
  range: Range;
  /** From an offset in the value's text to one in the raw output. */
  toRaw(offset: number): number;
}

/** Room for the tags and the layout between two values. */
const SLACK = 400;
const PYTHON = new Map<Json, string>([
  [true, "True"],
  [false, "False"],
  [null, "None"],
]);

export const readName = (raw: string, { start, end }: Span): string =>
  raw.slice(start, end).replace(/^["']|["']$/g, "");

export function extentOf({ name, arguments: spans }: CallSpans): Range {
  const edges = [name, spans[0], spans.at(-1)].flatMap((span) => (span ? [span.start, span.end] : []));
  return [Math.min(...edges), Math.max(...edges)];
}

/** Reads a call's values in order. A value may stand bare, in a string, or in a string inside a string. */
export class ValueFinder {
  readonly #start: number;
  readonly #views: Rewritten[];
  #cursor = 0;

  constructor(
    raw: string,
    readonly call: CallSpans,
  ) {
    const [first, last] = [call.arguments[0]?.start ?? 0, call.arguments.at(-1)?.end ?? 0];
    this.#start = Math.min(first, call.name?.end ?? first);
    this.#views = [verbatim(raw.slice(this.#start, last))];
  }

  find({ keys, value }: Leaf): Located | undefined {
    const source = this.#views[0]?.text ?? "";
    const before = this.#cursor;
    for (const key of keys) {
      const at = indexOfWord(source.slice(this.#cursor, this.#cursor + key.length + SLACK), key);
      if (at >= 0) this.#cursor += at + key.length;
    }
    const text = textOf(value);
    // Some formats do not write the key, and then the value itself may hold that word.
    const found =
      this.#search(text, this.#cursor) ??
      this.#search(PYTHON.get(value) ?? "", this.#cursor) ??
      this.#search(text, before);
    if (!found) return undefined;
    // 2.0 and 2e0 are the number 2.
    if (typeof value === "number") {
      const after = found.range[1] - this.#start;
      found.range[1] += /^[\d.eE+-]*/.exec(source.slice(after, after + 40))?.[0].length ?? 0;
    }
    this.#cursor = found.range[1] - this.#start;
    return found;
  }

  #search(text: string, cursor: number): Located | undefined {
    let best: Located | undefined;
    for (let depth = 0; text && depth < 3; depth++) {
      const view = this.#view(depth);
      const from = view.fromSource(cursor);
      const near = view.text.slice(from, from + text.length + SLACK);
      for (let at = near.indexOf(text); at >= 0; at = near.indexOf(text, at + 1)) {
        const toRaw = (offset: number): number => this.#start + view.toSource(from + at + offset);
        const range: Range = [toRaw(0), toRaw(text.length)];
        if (!this.call.arguments.some(({ start, end }) => start <= range[0] && range[1] <= end)) continue;
        if (!best || range[0] < best.range[0]) best = { range, toRaw };
        break;
      }
      // Undoing escapes can only find an earlier place if there are some before this one.
      if (best && !this.#views[0]?.text.slice(cursor, best.range[0] - this.#start).includes("\\")) break;
    }
    return best;
  }

  #view(depth: number): Rewritten {
    this.#views[depth] ??= unescaped(this.#view(depth - 1));
    return this.#views[depth];
  }
}
