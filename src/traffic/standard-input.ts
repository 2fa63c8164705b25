// `-` among the paths. It is read once and kept, since a file is read first for its kind and then for its content.
import { readSync } from "node:fs";
import { ConformError, errorCode, explaining } from "../util/errors.js";
import { blocksOf } from "./recording/lines.js";

export const STANDARD_INPUT = "-";
const MAX_MB = 64;
const BLOCK_BYTES = 2 ** 16;

let kept: Buffer | undefined;

/** A pipe or a terminal that does not block has nothing to give until its writer goes on. */
function readWhenReady(block: Buffer): number {
  for (;;)
    try {
      return readSync(0, block);
    } catch (error) {
      if (errorCode(error) === "EOF") return 0;
      if (errorCode(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
}

function readToEnd(): Buffer {
  const block = Buffer.alloc(BLOCK_BYTES);
  const parts: Buffer[] = [];
  let size = 0;
  for (let length = readWhenReady(block); length > 0; length = readWhenReady(block)) {
    parts.push(Buffer.from(block.subarray(0, length)));
    size += length;
    if (size > MAX_MB * 2 ** 20)
      throw new ConformError(`the input is over ${MAX_MB} MB. Save it, and name the file`);
  }
  return Buffer.concat(parts);
}

export function readStandardInput(): Buffer {
  kept ??= explaining("cannot read the standard input", readToEnd);
  return kept;
}

export async function* blocksOfInput(file: string): AsyncGenerator<Buffer> {
  yield* file === STANDARD_INPUT ? [readStandardInput()] : blocksOf(file);
}
