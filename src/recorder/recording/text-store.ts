// An agent sends its whole history on every turn. Storing each text as copies from recent ones keeps a
// recording linear in the conversation, wherever in the text the changes lie.
import type { StoredText } from "./records.js";

const WINDOW_TEXTS = 128;
const WINDOW_CHARACTERS = 64 * 2 ** 20;
const MIN_ANCHOR = 12;

/** Cuts depend on the content alone, so that a stretch is cut alike wherever it has moved to. */
const CUT = /(?<=\n|\\n|\},|\. )/;

interface Recent {
  id: number;
  text: string;
  /** Where each piece first stands. */
  anchors: Map<string, number>;
}

export class TextPacker {
  /** Newest first. */
  #recent: Recent[] = [];
  #characters = 0;
  #nextId = 0;

  pack(text: string): StoredText {
    const parts: StoredText["parts"] = [];
    const anchors = new Map<string, number>();
    let copy: { from: Recent; part: [id: number, offset: number, length: number] } | undefined;
    let offset = 0;
    for (const piece of text.split(CUT)) {
      if (piece.length >= MIN_ANCHOR && !anchors.has(piece)) anchors.set(piece, offset);
      offset += piece.length;
      if (copy?.from.text.startsWith(piece, copy.part[1] + copy.part[2])) {
        copy.part[2] += piece.length;
        continue;
      }
      const from =
        piece.length < MIN_ANCHOR ? undefined : this.#recent.find(({ anchors }) => anchors.has(piece));
      copy = from && { from, part: [from.id, from.anchors.get(piece) ?? 0, piece.length] };
      const last = parts.at(-1);
      if (!copy && typeof last === "string") parts[parts.length - 1] = last + piece;
      else parts.push(copy?.part ?? piece);
    }
    const id = this.#nextId++;
    this.#remember({ id, text, anchors });
    return { id, oldest: this.#recent.at(-1)?.id ?? id, parts };
  }

  /** After a failed write, nothing may refer to texts that a reader might not have. */
  forget(): void {
    this.#recent = [];
    this.#characters = 0;
  }

  #remember(recent: Recent): void {
    this.#recent.unshift(recent);
    this.#characters += recent.text.length;
    while (
      this.#recent.length > WINDOW_TEXTS ||
      (this.#characters > WINDOW_CHARACTERS && this.#recent.length > 1)
    )
      this.#characters -= this.#recent.pop()?.text.length ?? 0;
  }
}

export class TextUnpacker {
  readonly #recent = new Map<number, string>();

  /** Texts must be unpacked in the order in which they were written. */
  unpack({ id, oldest, parts }: StoredText): string {
    const text = parts.map((part) => (typeof part === "string" ? part : this.#copy(...part))).join("");
    this.#recent.set(id, text);
    for (const known of this.#recent.keys()) {
      if (known >= oldest) break;
      this.#recent.delete(known);
    }
    return text;
  }

  #copy(id: number, offset: number, length: number): string {
    const text = this.#recent.get(id)?.slice(offset, offset + length);
    if (text?.length !== length) throw new Error("it builds on a line that is damaged or missing");
    return text;
  }
}
