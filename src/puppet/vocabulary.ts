import { TokenType } from "../templates/model-file.js";

export const BOS_ID = 1;
export const EOS_ID = 2;
const FIRST_BYTE_ID = 3;

/** Cues are spelt in plane 15, which Unicode leaves to private use. */
const FIRST_CUE = 0xf0000;
export const CUE_RANGE = /[\u{f0000}-\u{fffff}]/gu;

export const withoutCues = (text: string): string => text.replace(CUE_RANGE, "");

export interface VocabularySpec {
  bos: string;
  eos: string;
  /** Tokens beyond the bytes. The first type given for a text counts. */
  tokens: [text: string, type: TokenType][];
}

/** What the puppet can say. Each token also has a twin, its cue, which stands in the prompt for it. */
export class Vocabulary {
  readonly entries: [text: string, type: TokenType][] = [];
  readonly #ids = new Map<string, number>();

  constructor({ bos, eos, tokens }: VocabularySpec) {
    this.#add("<unk>", TokenType.Unknown);
    this.#add(bos, TokenType.Control);
    this.#add(eos, TokenType.Control);
    for (let byte = 0; byte < 256; byte++)
      this.#add(`<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`, TokenType.Byte);
    // The tokenizer turns each space into this. Without a token for it, a space costs three bytes.
    this.#add("▁", TokenType.Normal);
    for (const [text, type] of tokens) this.#add(text, type);
  }

  get size(): number {
    return this.entries.length;
  }

  /** The id of a token that says exactly `text`. A normal token cannot say ▁: it would come out as a space. */
  idOf(text: string): number | undefined {
    const id = this.#ids.get(text);
    const type = id === undefined ? undefined : this.entries[id]?.[1];
    return type === TokenType.Byte ||
      type === TokenType.Unknown ||
      (type === TokenType.Normal && text.includes("▁"))
      ? undefined
      : id;
  }

  static byteIds(text: string): number[] {
    return [...Buffer.from(text)].map((byte) => FIRST_BYTE_ID + byte);
  }

  static cue(id: number): string {
    return String.fromCodePoint(FIRST_CUE + id);
  }

  #add(text: string, type: TokenType): void {
    if (!this.#ids.has(text)) this.#ids.set(text, this.entries.push([text, type]) - 1);
  }
}
