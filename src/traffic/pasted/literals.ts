// Reads a value as people paste it: JSON, what Python or Node prints, and any of these wrapped, shortened or cut off.
import type { Json, JsonObject } from "../../util/json.js";

export interface Literal {
  value: Json;
  end: number;
  /** Nothing was left out of it. */
  isWhole: boolean;
}

const MAX_DEPTH = 64;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", "\n": "" };
const WORDS = new Map<string, Json>([
  ...["null", "None", "undefined"].map((word): [string, Json] => [word, null]),
  ...["true", "True"].map((word): [string, Json] => [word, true]),
  ...["false", "False"].map((word): [string, Json] => [word, false]),
]);

const SPACE = /\s*/y;
const ELISION = /(?:\.{3}|…|\[(?:Object|Array)\])\s*/y;
const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WORD = /[A-Za-z_][\w.]*/y;
const KEY_END = /\s*[:=]/y;
const QUOTE = /b?["'`]/y;
const NEXT_SUMMAND = /\s*\+\s*["'`]/y;
/** A string that does not end on its line goes on, unless what follows is plainly something else. */
const STRING_BODIES = new Map(
  [..."\"'`"].map((mark) => [mark, new RegExp(`[^${mark}\\\\\\n]+|\\\\[^]|\\n(?!\\s*\\n|\\$ |data:)`, "y")]),
);

const undoEscapes = (text: string): string =>
  text
    // A terminal has wrapped the line. A run of spaces is tried only from its start, or the time would be quadratic.
    .replace(/(?:(?<! ) +)?\n {2,}/g, " ")
    .replace(/\\(?:u([\da-f]{4})|x([\da-f]{2})|(.))/gis, (_, long, short, other) =>
      other === undefined
        ? String.fromCharCode(Number.parseInt(long ?? short, 16))
        : (ESCAPES[other] ?? other),
    );

class LiteralReader {
  isWhole = true;
  /** Something that is no literal has come, so all that is open ends here. */
  #hasStopped = false;

  constructor(
    readonly text: string,
    public at: number,
  ) {}

  readValue(depth: number): Json | undefined {
    this.#take(SPACE);
    if (depth > MAX_DEPTH) return this.#stop();
    if (this.#take(ELISION)) {
      this.isWhole = false;
      return undefined;
    }
    const mark = this.#take(QUOTE)?.at(-1);
    if (mark) return this.#readString(mark);
    if (this.#takeMark("{")) return this.#readMembers("}", depth);
    if (this.#takeMark("[")) return this.#readItems(depth);
    const number = this.#take(NUMBER);
    if (number) return Number(number);
    const word = this.#take(WORD) ?? "";
    if (word && this.#takeMark("(")) return this.#readMembers(")", depth);
    return WORDS.has(word) ? WORDS.get(word) : this.#stop();
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  #takeMark(mark: string): boolean {
    const isThere = this.text[this.at] === mark;
    if (isThere) this.at++;
    return isThere;
  }

  #stop(): undefined {
    this.#hasStopped = true;
    this.isWhole = false;
    return undefined;
  }

  /** Node prints a long string as a sum of its lines. */
  #readString(firstMark: string): string {
    let text = "";
    for (let mark: string | undefined = firstMark; mark; mark = this.#take(NEXT_SUMMAND)?.at(-1)) {
      const start = this.at;
      while (this.#take(STRING_BODIES.get(mark) as RegExp));
      text += undoEscapes(this.text.slice(start, this.at));
      if (!this.#takeMark(mark)) this.#stop();
    }
    return text;
  }

  /** Whether another member or item comes before the closing mark. */
  #goesOn(closer: string): boolean {
    if (this.#hasStopped) return false;
    this.#take(/[\s,]*/y);
    return !this.#takeMark(closer);
  }

  #readItems(depth: number): Json[] {
    const items: Json[] = [];
    while (this.#goesOn("]")) {
      const item = this.readValue(depth + 1);
      if (item !== undefined) items.push(item);
    }
    return items;
  }

  #readMembers(closer: string, depth: number): JsonObject {
    const members: [string, Json][] = [];
    while (this.#goesOn(closer)) {
      if (this.#take(ELISION)) {
        this.isWhole = false;
        continue;
      }
      const mark = this.#take(QUOTE)?.at(-1);
      const key = mark ? this.#readString(mark) : this.#take(WORD);
      const value = key !== undefined && this.#take(KEY_END) ? this.readValue(depth + 1) : this.#stop();
      if (key !== undefined && value !== undefined) members.push([key, value]);
    }
    return Object.fromEntries(members);
  }
}

/** `{"key":` or `Name(key=`. */
const OBJECT_START = /\{\s*(?:["'][\w$-]+["']|\w+)\s*:|\b[A-Z]\w{0,60}\(\s*\w+=/g;

/** The objects that stand in a text, and not inside another. */
export function* findObjects(text: string): Generator<Literal & { start: number }> {
  const starts = new RegExp(OBJECT_START);
  for (let found = starts.exec(text); found; found = starts.exec(text)) {
    const reader = new LiteralReader(text, found.index);
    const value = reader.readValue(0) ?? null;
    yield { value, start: found.index, end: reader.at, isWhole: reader.isWhole };
    starts.lastIndex = Math.max(reader.at, found.index + 1);
  }
}
