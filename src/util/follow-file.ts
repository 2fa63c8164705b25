import { closeSync, constants, fstatSync, openSync, readSync, statSync } from "node:fs";
import { ConformError, explaining } from "./errors.js";

const POLL_MS = 25;
const BLOCK_BYTES = 2 ** 20;
const TAIL_BYTES = 256;
const LINE_BREAK = Buffer.from("\n");

function bytesAt(file: number, position: number, length: number): Buffer {
  const block = Buffer.allocUnsafe(length);
  return block.subarray(0, readSync(file, block, 0, length, position));
}

/** Follows a file from its present end, across truncation and rotation. Returns the function that stops. */
export function followFile(path: string, sink: (chunk: Buffer) => void): () => void {
  // Opening a named pipe would otherwise wait for its writer.
  const open = (): number => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  let file = explaining(`cannot read the server log ${path}`, open);
  if (!fstatSync(file).isFile())
    throw new ConformError(`cannot read the server log ${path}: it is not a file. For a pipe, use -`);
  let position = fstatSync(file).size;
  const lastRead = (): Buffer =>
    bytesAt(file, Math.max(0, position - TAIL_BYTES), Math.min(position, TAIL_BYTES));
  let tail = lastRead();

  const drain = (): void => {
    // A file that was cut may have grown past its old size since the last look.
    if (!lastRead().equals(tail)) {
      position = 0;
      sink(LINE_BREAK);
    }
    const { size } = fstatSync(file);
    while (position < size) {
      const block = bytesAt(file, position, Math.min(BLOCK_BYTES, size - position));
      if (block.length === 0) break;
      position += block.length;
      // A server that goes on writing after its file was cut leaves a hole of zeros before its lines.
      const start = block.findIndex((byte) => byte !== 0);
      if (start >= 0) sink(block.subarray(start));
    }
    tail = lastRead();
  };
  const poll = (): void => {
    try {
      drain();
      const atPath = statSync(path);
      // A server keeps writing to its renamed file until it is restarted, so an empty one is not yet the log.
      if (atPath.ino === fstatSync(file).ino || atPath.size === 0) return;
      const replacement = open();
      closeSync(file);
      [file, position, tail] = [replacement, 0, Buffer.alloc(0)];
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
