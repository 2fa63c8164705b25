// Other ways to cut one output into tokens. A correct server gives the same reply to all of them.
import { createHash } from "node:crypto";
import type { Piece } from "./script.js";

/**
 * None is 2: the server's tokenizer joins characters in pairs, so without a pair it never finds these
 * tokens, and one case's pieces cannot change another's prompt or grammar.
 */
const LENGTHS = [1, 3, 3, 4, 4, 5, 6, 8];
/** A normal token cannot say ▁, the log stops at NUL, and llama.cpp takes some bracketed words for special. */
const UNFIT = /[▁\0]|^[_ ]?<.*>$|^\[.*\]$/su;

/** The name of the cut in which markers are spelt out too. */
export const IN_CHARACTERS = "in characters";

export interface Tokenization {
  /** Undefined for the first cut, in which markers are tokens and all other text is single characters. */
  name?: string;
  pieces: readonly Piece[];
}

export interface TokenizationOptions {
  /** How many cuts to try besides the first. */
  cuts: number;
  seed: number;
}

/** Depends on nothing but the seed and the output, so a case is cut alike in every run and shard. */
function inPieces(pieces: readonly Piece[], seed: string): Piece[] {
  const dice = createHash("shake256", { outputLength: pieces.length + 1 })
    .update(seed + pieces.map(({ text }) => text).join(""))
    .digest();
  const joined: Piece[] = [];
  let skipTo = 0;
  for (const [at, piece] of pieces.entries()) {
    if (at < skipTo) continue;
    const reach = pieces.slice(at, at + (LENGTHS[(dice[at] ?? 0) % LENGTHS.length] ?? 1));
    const end = reach.findIndex(({ kind }) => kind !== "character");
    const run = end < 0 ? reach : reach.slice(0, end);
    const text = run.map((each) => each.text).join("");
    const fits = run.length > 2 && !UNFIT.test(text);
    joined.push(fits ? { text, offset: piece.offset, kind: "word" } : piece);
    skipTo = at + (fits ? run.length : 1);
  }
  return joined;
}

/** An end token stays one, since spelt out it would not end the turn. */
function inCharacters(pieces: readonly Piece[], endTokens: readonly string[]): Piece[] {
  return pieces.flatMap((piece): Piece[] =>
    piece.kind !== "marker" || endTokens.includes(piece.text)
      ? [piece]
      : [...piece.text.matchAll(/./gsu)].map(({ 0: text, index }) => ({
          text,
          offset: piece.offset + index,
          kind: "character",
        })),
  );
}

export function buildTokenizations(
  first: readonly Piece[],
  endTokens: readonly string[],
  { cuts, seed }: TokenizationOptions,
): Tokenization[] {
  const others = Array.from({ length: cuts }, (_, index): Tokenization => {
    if (index === 1) return { name: IN_CHARACTERS, pieces: inCharacters(first, endTokens) };
    return {
      name: index === 0 ? "in pieces" : `in pieces ${index}`,
      pieces: inPieces(first, `${seed} ${index} `),
    };
  });
  return [{ pieces: first }, ...others.filter(({ pieces }) => pieces.length !== first.length)];
}
