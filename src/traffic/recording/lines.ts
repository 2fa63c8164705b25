import { createReadStream } from "node:fs";
import { ConformError, describeError } from "../../util/errors.js";

/** Room for a request and a reply of the largest size, with their escapes. */
const MAX_LINE_BYTES = 384 * 2 ** 20;
const BLOCK_BYTES = 2 ** 18;
const LINE_FEED = 10;

export interface Line {
  number: number;
  /** Where in the file it starts. */
  offset: number;
  bytes: Buffer;
}

export async function* blocksOf(file: string, start = 0): AsyncGenerator<Buffer> {
  try {
    yield* createReadStream(file, { start, highWaterMark: BLOCK_BYTES });
  } catch (error) {
    throw new ConformError(`cannot read ${file}: ${describeError(error)}`);
  }
}

/** Yields the lines that each block completes. They stay bytes, so that a search need not decode them. */
export async function* linesOf(file: string, blocks = blocksOf(file)): AsyncGenerator<Line[]> {
  let [number, offset, size] = [1, 0, 0];
  let parts: Buffer[] = [];
  const take = (last: Buffer): Line => {
    const line = { number: number++, offset, bytes: size > 0 ? Buffer.concat([...parts, last]) : last };
    [offset, size, parts] = [offset + line.bytes.length + 1, 0, []];
    return line;
  };
  for await (const block of blocks) {
    const lines: Line[] = [];
    let start = 0;
    for (let end = block.indexOf(LINE_FEED); end >= 0; end = block.indexOf(LINE_FEED, start)) {
      lines.push(take(block.subarray(start, end)));
      start = end + 1;
    }
    parts.push(block.subarray(start));
    size += block.length - start;
    if (size > MAX_LINE_BYTES)
      throw new ConformError(`${file}:${number}: the line is longer than ${MAX_LINE_BYTES / 2 ** 20} MB`);
    yield lines;
  }
  if (size > 0) yield [take(Buffer.alloc(0))];
}
