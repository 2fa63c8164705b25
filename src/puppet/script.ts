// How a raw output is cut into the tokens that the puppet says.
import type { Refusal } from "../core/observation.js";
import type { Span } from "../core/reading.js";
import { anyOf, splitIntoChunks } from "../util/text.js";
import { EOS_ID, Vocabulary } from "./vocabulary.js";

/** Up to this length, an output is spelt one character at a time. */
const LONG_OUTPUT = 700;
const PIECE_LENGTH = 256;
/** A server parses all of the output again at each token, so a very long text is said in longer pieces. */
const MAX_PIECES = 48;
/** The grammar recurses at each character of a token, so a much longer one overflows the server's stack. */
const MAX_PIECE_LENGTH = 1000;
/** A shorter piece could be spelt like a marker. */
const MIN_PIECE_LENGTH = 32;
/** A piece that both completes the grammar's trigger and breaks the grammar aborts the server. */
const SINGLES_BY_MARKERS = 12;

export interface Piece {
  text: string;
  offset: number;
  /** A word has a few characters, and a long piece hundreds. */
  kind: "marker" | "long" | "word" | "character";
}

type UnplacedPiece = Omit<Piece, "offset">;

const singles = (characters: string[]): UnplacedPiece[] =>
  characters.map((text) => ({ text, kind: "character" }));

function splitText(text: string, long: boolean): UnplacedPiece[] {
  const characters = [...text];
  if (!long || characters.length < 3 * SINGLES_BY_MARKERS) return singles(characters);
  const middle = characters.slice(SINGLES_BY_MARKERS, -SINGLES_BY_MARKERS).join("");
  const length = Math.min(MAX_PIECE_LENGTH, Math.max(PIECE_LENGTH, Math.ceil(middle.length / MAX_PIECES)));
  // A normal token cannot say ▁, and the log stops at NUL.
  const pieces = middle.split(/([▁\0])/).flatMap((part) => splitIntoChunks(part, length));
  return [
    ...singles(characters.slice(0, SINGLES_BY_MARKERS)),
    ...pieces.flatMap((piece): UnplacedPiece[] =>
      piece.length < MIN_PIECE_LENGTH ? singles([...piece]) : [{ text: piece, kind: "long" }],
    ),
    ...singles(characters.slice(-SINGLES_BY_MARKERS)),
  ];
}

/** A marker is one token, except where it is data inside an argument. There it is spelt out. */
export function splitIntoPieces(
  output: string,
  markers: readonly string[],
  spans: readonly Span[],
  markersInArguments: readonly string[] = [],
): Piece[] {
  const [anywhere, inArguments] = [
    new RegExp(`(${anyOf(markers)})`),
    new RegExp(`(${anyOf(markersInArguments)})`),
  ];
  const long = output.length > LONG_OUTPUT;
  const pieces = spans.flatMap(({ type, start, end }) =>
    output
      .slice(start, end)
      .split(type === "argument" ? inArguments : anywhere)
      .flatMap((text, index): UnplacedPiece[] =>
        index % 2 ? [{ text, kind: "marker" }] : splitText(text, long),
      ),
  );
  let end = 0;
  return pieces.map((piece) => {
    end += piece.text.length;
    return { ...piece, offset: end - piece.text.length };
  });
}

export interface ScriptToken {
  id: number;
  piece: Piece;
}

/** Undefined if the vocabulary lacks one of the words or long pieces. */
export function spell(
  pieces: readonly Piece[],
  vocabulary: Vocabulary,
  endsTurn: boolean,
): ScriptToken[] | undefined {
  const tokens: ScriptToken[] = [];
  for (const piece of pieces) {
    const id = piece.kind === "character" ? undefined : vocabulary.idOf(piece.text);
    if (id === undefined && (piece.kind === "long" || piece.kind === "word")) return undefined;
    for (const each of id === undefined ? Vocabulary.byteIds(piece.text) : [id])
      tokens.push({ id: each, piece });
  }
  const last = pieces.at(-1);
  const end: Piece = { text: "", kind: "marker", offset: last ? last.offset + last.text.length : 0 };
  return endsTurn ? [...tokens, { id: EOS_ID, piece: end }] : tokens;
}

/** The puppet always prefers its script. So where it said anything else, the grammar left it no choice. */
export function findRefusal(
  script: ScriptToken[],
  said: readonly { id: number; piece?: string }[],
  endedByEos: boolean,
  spans: readonly Span[],
): Refusal | undefined {
  const index = said.findIndex(({ id }, at) => at < script.length && id !== script[at]?.id);
  const piece = script[index]?.piece;
  const endedThere = endedByEos && index === said.length - 1;
  // Any end-of-turn token serves as well as the scripted one, and whitespace before it means nothing.
  const onlySpaceLeft = script.slice(index).every((token) => token.piece.text.trim() === "");
  if (!piece || (endedThere && onlySpaceLeft)) return undefined;
  const onlyMarkersLeft = spans.every(({ type, end }) => type === "marker" || end <= piece.offset);
  const instead = endedThere ? "" : (said[index]?.piece ?? "");
  return { offset: piece.offset, token: piece.text, instead, onlyClosingLeft: endedThere && onlyMarkersLeft };
}
