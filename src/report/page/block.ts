// An agent repeats its whole history in every request, farther apart than gzip looks back.
// So a block keeps each piece of its texts once, and a text is a list of runs of pieces.

export interface Block {
  pieces: string[];
  texts: [first: number, count: number][][];
}

/** In JSON text: line ends inside strings, and ends of objects. Cuts depend on the content alone. */
const CUT = /\\n|\},/g;
const MIN_PIECE = 200;

function* piecesOf(text: string): Generator<string> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    CUT.lastIndex = start + MIN_PIECE;
    end = CUT.test(text) ? CUT.lastIndex : text.length;
    yield text.slice(start, end);
  }
}

export class BlockBuilder {
  readonly block: Block = { pieces: [], texts: [] };
  readonly #known = new Map<string, number>();
  /** Roughly the length of the block as JSON. */
  size = 0;

  /** Returns the index of the text. */
  add(text: string): number {
    const runs: Block["texts"][number] = [];
    for (const piece of piecesOf(text)) {
      const last = runs.at(-1);
      if (last && this.block.pieces[last[0] + last[1]] === piece) {
        last[1]++;
        continue;
      }
      const index = this.#known.get(piece) ?? this.#keep(piece);
      if (last && last[0] + last[1] === index) last[1]++;
      else runs.push([index, 1]);
    }
    this.size += 12 * runs.length;
    return this.block.texts.push(runs) - 1;
  }

  #keep(slice: string): number {
    // A slice would keep its whole text in memory.
    const piece = structuredClone(slice);
    this.#known.set(piece, this.block.pieces.length);
    this.size += piece.length;
    return this.block.pieces.push(piece) - 1;
  }
}

export function textIn({ pieces, texts }: Block, index: number): string | undefined {
  return texts[index]?.map(([first, count]) => pieces.slice(first, first + count).join("")).join("");
}
