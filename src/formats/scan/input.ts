import { anyOf } from "../../util/text.js";

/**
 * A scanner is a generator that yields when it needs more input. A parser therefore reads like a plain
 * recursive-descent one, and cannot see how its input was split.
 */
export type Scan<T = void> = Generator<void, T, void>;

/** Texts to search for, compiled once. */
export class Stops {
  readonly #pattern: RegExp;
  readonly #prefixes = new Set<string>();
  readonly #firstCharacters: Set<string>;
  readonly #longest: number;

  constructor(texts: readonly string[]) {
    this.#pattern = new RegExp(anyOf(texts), "g");
    this.#firstCharacters = new Set(texts.map((text) => text.charAt(0)));
    this.#longest = Math.max(0, ...texts.map((text) => text.length));
    for (const text of texts)
      for (let size = 1; size < text.length; size++) this.#prefixes.add(text.slice(0, size));
  }

  find(text: string, from: number): RegExpExecArray | null {
    this.#pattern.lastIndex = from;
    return this.#pattern.exec(text);
  }

  /** Where the end of `text` may be the beginning of a stop. */
  undecidedFrom(text: string, from: number): number {
    let index = Math.max(from, text.length - this.#longest + 1);
    for (; index < text.length; index++)
      if (this.#firstCharacters.has(text.charAt(index)) && this.#prefixes.has(text.slice(index))) break;
    return Math.min(index, text.length);
  }
}

/** Joins many small pieces in batches: a rope with a node for each piece makes collection superlinear. */
export class TextBuilder {
  #text = "";
  #batch: string[] = [];

  add(piece: string): void {
    if (this.#batch.push(piece) >= 1024) this.#text += this.#batch.splice(0).join("");
  }

  toString(): string {
    return this.#text + this.#batch.join("");
  }
}

/** Text that arrives in chunks. What has been read is dropped, so time is linear however it is split. */
export class Input {
  #text = "";
  #index = 0;
  /** The offset of `#text` in the whole input. */
  #base = 0;
  #ended = false;
  /** Text that was dropped while `retain` was on, in case of a rewind. */
  #behind: TextBuilder | undefined;
  protected retain = false;

  get offset(): number {
    return this.#base + this.#index;
  }

  push(chunk: string): void {
    this.#behind = this.retain ? (this.#behind ?? new TextBuilder()) : undefined;
    this.#behind?.add(this.#text.slice(0, this.#index));
    this.#base += this.#index;
    this.#text = this.#text.slice(this.#index) + chunk;
    this.#index = 0;
  }

  end(): void {
    this.#ended = true;
  }

  protected rewind(offset: number): void {
    if (offset < this.#base) {
      const behind = String(this.#behind);
      this.#text = behind + this.#text;
      this.#base -= behind.length;
      this.#behind = undefined;
    }
    this.#index = offset - this.#base;
  }

  /** The next `length` characters, or fewer at the end. They stay unread. */
  *ahead(length: number): Scan<string> {
    while (this.#text.length - this.#index < length && !this.#ended) yield;
    return this.#text.slice(this.#index, this.#index + length);
  }

  /** Whether the input ends before `marker` is complete, or right after it. */
  *endsWithin(marker: string): Scan<boolean> {
    return marker.startsWith(yield* this.ahead(marker.length + 1));
  }

  *atEnd(): Scan<boolean> {
    return (yield* this.ahead(1)) === "";
  }

  /** The longest of the options that comes next. It stays unread. */
  *peek(...options: string[]): Scan<string | undefined> {
    for (;;) {
      const left = this.#text.length - this.#index;
      const mayYetMatch = (option: string): boolean =>
        option.length > left && option.startsWith(this.#text.slice(this.#index));
      if (this.#ended || !options.some(mayYetMatch)) break;
      yield;
    }
    let longest: string | undefined;
    for (const option of options)
      if (option.length > (longest?.length ?? 0) && this.#text.startsWith(option, this.#index))
        longest = option;
    return longest;
  }

  *take(...options: string[]): Scan<string | undefined> {
    const option = yield* this.peek(...options);
    this.#index += option?.length ?? 0;
    return option;
  }

  /** Reads a run of characters. `run` is a sticky pattern of one starred character class. */
  *run(run: RegExp): Scan<string> {
    let text: TextBuilder | undefined;
    for (;;) {
      run.lastIndex = this.#index;
      const piece = run.exec(this.#text)?.[0] ?? "";
      this.#index += piece.length;
      if (this.#index < this.#text.length || this.#ended) return (text ?? "") + piece;
      text ??= new TextBuilder();
      text.add(piece);
      yield;
    }
  }

  whitespace(): Scan<string> {
    return this.run(/[ \t\r\n]*/y);
  }

  /** Passes text to `sink` as soon as it cannot belong to a stop. Returns the stop, unread, if one came. */
  *until(stops: Stops, sink: (text: string) => void): Scan<string | undefined> {
    for (;;) {
      const undecided = this.#ended ? this.#text.length : stops.undecidedFrom(this.#text, this.#index);
      const match = stops.find(this.#text, this.#index);
      const stop = match && match.index < undecided ? match : undefined;
      const text = this.#text.slice(this.#index, stop?.index ?? undecided);
      this.#index += text.length;
      if (text) sink(text);
      if (stop || this.#ended) return stop?.[0];
      yield;
    }
  }

  /** Reads up to a stop, or to the end. */
  *textUntil(stops: Stops): Scan<string> {
    const text = new TextBuilder();
    yield* this.until(stops, (piece) => text.add(piece));
    return String(text);
  }
}
