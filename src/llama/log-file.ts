import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { ConformError, explaining } from "../model/errors.js";

const POLL_MS = 25;
const BLOCK_BYTES = 2 ** 20;

/** Follows a file from its present end, across truncation and rotation. Returns the function that stops. */
export function followFile(path: string, sink: (chunk: Buffer) => void): () => void {
  let file = explaining(`cannot read the server log ${path}`, () => openSync(path, "r"));
  if (!fstatSync(file).isFile())
    throw new ConformError(`cannot read the server log ${path}: it is not a file`);
  let position = fstatSync(file).size;

  const drain = (): void => {
    const { size } = fstatSync(file);
    if (size < position) position = 0;
    while (position < size) {
      const block = Buffer.allocUnsafe(Math.min(BLOCK_BYTES, size - position));
      const length = readSync(file, block, 0, block.length, position);
      if (length === 0) break;
      position += length;
      sink(block.subarray(0, length));
    }
  };
  const poll = (): void => {
    drain();
    try {
      if (statSync(path).ino === fstatSync(file).ino) return;
      const replacement = openSync(path, "r");
      closeSync(file);
      [file, position] = [replacement, 0];
    } catch {
      // In mid-rotation there is no file at the path. The next poll finds it.
    }
  };
  const timer = setInterval(poll, POLL_MS);
  return () => {
    clearInterval(timer);
    closeSync(file);
  };
}
