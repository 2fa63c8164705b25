// Texts that were derived from another, and that can say where each of their characters came from.

export type Range = [start: number, end: number];

export interface Rewritten {
  text: string;
  /** Where the character at this offset begins in the source. */
  toSource(offset: number): number;
  fromSource(offset: number): number;
}

/** Carries an offset over from one list of matching places to the other. */
function carry(offset: number, from: number[], to: number[]): number {
  let [low, high] = [0, from.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((from[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return Math.min((to[low] ?? 0) + offset - (from[low] ?? 0), to[low + 1] ?? Infinity);
}

export const verbatim = (text: string): Rewritten => ({ text, toSource: (at) => at, fromSource: (at) => at });

export function rewrite(source: Rewritten, pattern: RegExp, replace: (found: string) => string): Rewritten {
  const [before, after] = [[0], [0]];
  let shift = 0;
  const text = source.text.replace(pattern, (found: string, index: number) => {
    const replacement = replace(found);
    shift += replacement.length - found.length;
    before.push(index + found.length);
    after.push(index + found.length + shift);
    return replacement;
  });
  return {
    text,
    toSource: (offset) => source.toSource(carry(offset, after, before)),
    fromSource: (offset) => carry(source.fromSource(offset), before, after),
  };
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f" };

/** With the escapes of JSON and Python strings undone. */
export const unescaped = (source: Rewritten): Rewritten =>
  rewrite(source, /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|[ntrbf"'\\/])/g, (found) =>
    found.length > 2
      ? String.fromCharCode(Number.parseInt(found.slice(2), 16))
      : (ESCAPES[found.charAt(1)] ?? found.charAt(1)),
  );

/** The first place, at or after `from`, where `word` is no part of a longer word. */
export function indexOfWord(text: string, word: string, from = 0): number {
  const joins = (outer: string, inner: string): boolean => /\w/.test(outer) && /\w/.test(inner);
  for (let at = word ? text.indexOf(word, from) : -1; at >= 0; at = text.indexOf(word, at + 1))
    if (!joins(text.charAt(at - 1), word.charAt(0)) && !joins(text.charAt(at + word.length), word.slice(-1)))
      return at;
  return -1;
}

/** What is left of a range without the others. */
export function uncovered([start, end]: Range, others: Range[]): Range[] {
  const gaps: Range[] = [];
  let at = start;
  for (const [from, to] of others
    .filter(([from, to]) => from < end && to > start)
    .sort((a, b) => a[0] - b[0])) {
    if (from > at) gaps.push([at, from]);
    at = Math.max(at, to);
  }
  return at < end ? [...gaps, [at, end]] : gaps;
}

/** The range without the whitespace at its ends. */
export function trimmed(text: string, [start, end]: Range = [0, text.length]): Range {
  const part = text.slice(start, end);
  const from = end - part.trimStart().length;
  return [from, Math.max(from, start + part.trimEnd().length)];
}
