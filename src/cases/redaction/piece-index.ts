// Finds known secrets in a text, and pieces of them. A quote can start or end inside a secret, and a faulty server can alter one.

/** A shorter piece gives little away. */
export const LEAST_PIECE = 6;
const LEAST_INNER_PIECE = 8;
/** No ordinary text shares this much with a secret. */
const SURE_PIECE = 16;
/** Each character moves the hash by three bits, so it depends on the last six characters alone. */
const HASH_SHIFT = 3;
const HASH_MASK = 2 ** (HASH_SHIFT * LEAST_PIECE) - 1;

const nextHash = (hash: number, code: number): number => ((hash << HASH_SHIFT) ^ code) & HASH_MASK;

interface Entry {
  secret: string;
  placeholder: string;
}

interface Piece {
  entry: Entry;
  /** Where it starts in the secret. */
  from: number;
  length: number;
}

/** The `password` of `password123` is an ordinary word, and must stay. */
const isUnlikeAWord = (piece: string): boolean =>
  (/[A-Za-z]/.test(piece) && /\d/.test(piece)) || /[a-z][A-Z].*[a-z][A-Z]/.test(piece);

function givesAway({ entry: { secret }, from, length }: Piece, text: string, at: number): boolean {
  const piece = text.slice(at, at + length);
  if (length === secret.length || (length >= SURE_PIECE && !/\s/.test(piece))) return true;
  const [isStart, isEnd] = [from === 0, from + length === secret.length];
  if ((isStart && text[at + length] === "…") || (isEnd && text[at - 1] === "…")) return true;
  const isCut = (isStart && at + length === text.length) || (isEnd && at === 0);
  return (isCut || length >= LEAST_INNER_PIECE) && isUnlikeAWord(piece);
}

export class PieceIndex {
  readonly #entries = new Map<string, Entry>();
  /** By each shortest piece: the secrets that hold it, and where. */
  readonly #places = new Map<string, Omit<Piece, "length">[]>();
  /** Rules out nearly every place in a text without a look-up. */
  readonly #hashes = new Uint8Array(HASH_MASK + 1);

  get size(): number {
    return this.#entries.size;
  }

  /** Both have the same length, of at least `LEAST_PIECE`. */
  set(secret: string, placeholder: string): void {
    const known = this.#entries.get(secret);
    if (known) {
      known.placeholder = placeholder;
      return;
    }
    const entry = { secret, placeholder };
    this.#entries.set(secret, entry);
    for (let end = 1, hash = 0; end <= secret.length; end++) {
      hash = nextHash(hash, secret.charCodeAt(end - 1));
      const from = end - LEAST_PIECE;
      if (from < 0) continue;
      this.#hashes[hash] = 1;
      const places = this.#places.get(secret.slice(from, end)) ?? [];
      if (places.at(-1)?.entry !== entry) places.push({ entry, from });
      this.#places.set(secret.slice(from, end), places);
    }
  }

  /** The text is a known secret, or a piece of one that is replaced wherever it stands. */
  covers(text: string): boolean {
    const piece = this.#longestAt(text, 0);
    return piece?.length === text.length && givesAway(piece, ` ${text} `, 1);
  }

  replaceIn(text: string): string {
    if (this.size === 0) return text;
    const hashes = this.#hashes;
    let [replaced, done] = ["", 0];
    for (let end = 1, hash = 0; end <= text.length; end++) {
      hash = nextHash(hash, text.charCodeAt(end - 1));
      const at = end - LEAST_PIECE;
      if (hashes[hash] === 0 || at < done) continue;
      const piece = this.#longestAt(text, at);
      if (!piece || !givesAway(piece, text, at)) continue;
      replaced += text.slice(done, at) + piece.entry.placeholder.slice(piece.from, piece.from + piece.length);
      done = at + piece.length;
    }
    return done === 0 ? text : replaced + text.slice(done);
  }

  #longestAt(text: string, at: number): Piece | undefined {
    let longest: Piece | undefined;
    for (const { entry, from } of this.#places.get(text.slice(at, at + LEAST_PIECE)) ?? []) {
      let length = LEAST_PIECE;
      while (from + length < entry.secret.length && entry.secret[from + length] === text[at + length])
        length++;
      const isWhole = length === entry.secret.length;
      if (!longest || length > longest.length || (isWhole && length === longest.length))
        longest = { entry, from, length };
    }
    return longest;
  }
}
