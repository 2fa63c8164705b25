// An agent sends its whole history on every turn. Storing each text as copies from recent ones keeps a
// recording linear in the conversation, wherever in the text the changes lie.
import type { StoredText } from "./records.js";

const WINDOW_TEXTS = 128;
const WINDOW_CHARACTERS = 64 * 2 ** 20;
/** No body or prompt that is recorded comes near this. Copies of copies in a damaged file can. */
const MAX_TEXT_CHARACTERS = 128 * 2 ** 20;
const MIN_ANCHOR = 12;
/** A text still counts as grown from another if it has lost this little of it. */
const MAX_LOST = 256;

/** Cuts depend on the content alone, so that a stretch is cut alike wherever it has moved to. */
const PIECE_END = /\n|\\n|\},|\. /g;
/** A longer text has its anchors further apart, since they would take more memory than the text. */
const CHARACTERS_WITH_ALL_ANCHORS = 2 ** 20;

type Copy = [id: number, offset: number, length: number];

interface Recent {
  id: number;
  size: number;
  /** Empty once a later text has grown from it. */
  text: string;
  /** Where each piece first stands. Worked out when first needed. */
  anchors?: Map<string, number>;
}

/** The greatest length up to `most` for which `same(from, to)` holds throughout. */
function sharedLength(most: number, same: (from: number, to: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (same(low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The usual case, found at the speed of a memory comparison: one stretch was put into an earlier text. */
function grownFrom({ id, text: base }: Recent, text: string): StoredText["parts"] | undefined {
  const needed = Math.max(base.length - MAX_LOST, text.length / 2, MIN_ANCHOR);
  const most = Math.min(base.length, text.length);
  if (most < needed) return undefined;
  const head = sharedLength(most, (from, to) => base.slice(from, to) === text.slice(from, to));
  const fromEnd = (of: string, from: number, to: number): string =>
    of.slice(of.length - to, of.length - from);
  const tail = sharedLength(most - head, (from, to) => fromEnd(base, from, to) === fromEnd(text, from, to));
  if (head + tail < needed) return undefined;
  const parts: StoredText["parts"] = [
    [id, 0, head],
    text.slice(head, text.length - tail),
    [id, base.length - tail, tail],
  ];
  return parts.filter((part) => (typeof part === "string" ? part : part[2]));
}

function forEachPiece(text: string, visit: (piece: string, offset: number) => void): void {
  const ends = new RegExp(PIECE_END);
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = ends.test(text) ? ends.lastIndex : text.length;
    visit(text.slice(start, end), start);
  }
}

function anchorsOf(text: string): Map<string, number> {
  const anchors = new Map<string, number>();
  const spacing = MIN_ANCHOR * Math.ceil(text.length / CHARACTERS_WITH_ALL_ANCHORS);
  let next = 0;
  forEachPiece(text, (piece, offset) => {
    if (offset < next || piece.length < MIN_ANCHOR || anchors.has(piece)) return;
    anchors.set(piece, offset);
    next = offset + spacing;
  });
  return anchors;
}

function copyOf(recent: Recent, piece: string): Copy | undefined {
  recent.anchors ??= anchorsOf(recent.text);
  const offset = recent.anchors.get(piece);
  return offset === undefined ? undefined : [recent.id, offset, piece.length];
}

export class TextPacker {
  /** Newest first. */
  #recent: Recent[] = [];
  #characters = 0;
  #nextId = 0;

  pack(text: string): StoredText {
    const packed: Recent = { id: this.#nextId++, size: text.length, text };
    const parts = this.#asGrown(text) ?? this.#pieceByPiece(text);
    this.#remember(packed);
    return { id: packed.id, oldest: this.#recent.findLast(({ text }) => text)?.id ?? packed.id, parts };
  }

  /** After a failed write, nothing may refer to texts that a reader might not have. */
  forget(): void {
    this.#recent = [];
    this.#characters = 0;
  }

  #asGrown(text: string): StoredText["parts"] | undefined {
    for (const recent of this.#recent) {
      const parts = recent.text ? grownFrom(recent, text) : undefined;
      if (!parts) continue;
      Object.assign(recent, { text: "", anchors: undefined });
      return parts;
    }
    return undefined;
  }

  #pieceByPiece(text: string): StoredText["parts"] {
    const sources = this.#recent.filter((recent) => recent.text);
    const parts: StoredText["parts"] = [];
    let copy: { from: Recent; part: Copy } | undefined;
    let literalStart = 0;
    forEachPiece(text, (piece, offset) => {
      if (copy?.from.text.startsWith(piece, copy.part[1] + copy.part[2])) copy.part[2] += piece.length;
      else {
        const from = piece.length < MIN_ANCHOR ? undefined : sources.find((recent) => copyOf(recent, piece));
        const part = from && copyOf(from, piece);
        copy = part && { from, part };
        if (!part) return;
        if (literalStart < offset) parts.push(text.slice(literalStart, offset));
        parts.push(part);
      }
      literalStart = offset + piece.length;
    });
    return literalStart < text.length ? [...parts, text.slice(literalStart)] : parts;
  }

  #remember(recent: Recent): void {
    this.#recent.unshift(recent);
    this.#characters += recent.size;
    while (
      this.#recent.length > WINDOW_TEXTS ||
      (this.#characters > WINDOW_CHARACTERS && this.#recent.length > 1)
    )
      this.#characters -= this.#recent.pop()?.size ?? 0;
  }
}

export class TextUnpacker {
  readonly #recent = new Map<number, string>();
  #characters = 0;

  /** Texts must be unpacked in the order in which they were written. */
  unpack({ id, oldest, parts }: StoredText): string {
    const length = parts.reduce((sum, part) => sum + (typeof part === "string" ? part.length : part[2]), 0);
    if (length > MAX_TEXT_CHARACTERS)
      throw new Error(`a text in it has over ${MAX_TEXT_CHARACTERS / 2 ** 20} million characters`);
    const text = parts.map((part) => (typeof part === "string" ? part : this.#copy(...part))).join("");
    this.#characters += text.length - (this.#recent.get(id)?.length ?? 0);
    this.#recent.set(id, text);
    for (const [known, { length }] of this.#recent) {
      // No writer reaches back further than its window, whatever `oldest` says.
      const inWindow = this.#characters <= WINDOW_CHARACTERS && this.#recent.size <= WINDOW_TEXTS;
      if (known === id || (known >= oldest && inWindow)) break;
      this.#recent.delete(known);
      this.#characters -= length;
    }
    return text;
  }

  #copy(id: number, offset: number, length: number): string {
    const text = this.#recent.get(id)?.slice(offset, offset + length);
    if (text?.length !== length) throw new Error("it builds on a line that is damaged or missing");
    return text;
  }
}
