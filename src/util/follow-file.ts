// Reads a file that another process is still writing: a server's log, or a recording.
import { closeSync, constants, fstatSync, openSync, readSync, statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { ConformError, explaining } from "./errors.js";

const BLOCK_BYTES = 2 ** 18;
const TAIL_BYTES = 256;
const LINE_BREAK = Buffer.from("\n");

/** Opening a named pipe would otherwise wait for its writer. */
const open = (path: string): number => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);

/** It goes on across truncation and rotation. */
export class FollowedFile {
  #file: number;
  #position: number;
  /** The last bytes that were read. */
  #tail: Buffer;

  /** `name` is what an error calls it. */
  constructor(
    readonly path: string,
    from: "start" | "end",
    readonly name = path,
  ) {
    this.#file = explaining(`cannot read ${name}`, () => open(path));
    const stats = fstatSync(this.#file);
    if (!stats.isFile()) {
      this.close();
      throw new ConformError(`cannot read ${name}: it is not a file. For a pipe, use -`);
    }
    this.#position = from === "end" ? stats.size : 0;
    this.#tail = this.#readTail();
  }

  readStart(bytes: number): Buffer {
    return this.#read(0, bytes);
  }

  /** At each end of the file it awaits `rest`, which says whether to look again. The file is closed afterwards. */
  async *blocks(rest: () => Promise<boolean>): AsyncGenerator<Buffer> {
    try {
      do {
        for (let block = this.#next(); block; block = this.#next()) {
          yield block;
          // A long file must not keep sockets and signals waiting.
          await setImmediate();
        }
      } while (await rest());
    } finally {
      this.close();
    }
  }

  close(): void {
    closeSync(this.#file);
  }

  #next(): Buffer | undefined {
    // A file that was cut may have grown past its old size since the last look.
    if (!this.#readTail().equals(this.#tail)) return this.#startAgain();
    const block = this.#read(this.#position, BLOCK_BYTES);
    if (block.length === 0) return this.#openReplacement() ? this.#startAgain() : undefined;
    this.#position += block.length;
    this.#tail = Buffer.concat([this.#tail, block.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
    // A server that goes on writing after its file was cut leaves a hole of zeros before its lines.
    const start = block.findIndex((byte) => byte !== 0);
    return block.subarray(start < 0 ? block.length : start);
  }

  /** Gives the end of the line that was cut off. */
  #startAgain(): Buffer {
    this.#position = 0;
    this.#tail = Buffer.alloc(0);
    return LINE_BREAK;
  }

  #openReplacement(): boolean {
    try {
      const atPath = statSync(this.path);
      // A server keeps writing to its renamed file until it is restarted, so an empty one is not yet the log.
      if (atPath.ino === fstatSync(this.#file).ino || atPath.size === 0) return false;
      const replacement = open(this.path);
      closeSync(this.#file);
      this.#file = replacement;
      return true;
    } catch {
      // In mid-rotation there is no file at the path. The next look finds it.
      return false;
    }
  }

  #readTail(): Buffer {
    const length = Math.min(this.#position, TAIL_BYTES);
    return this.#read(this.#position - length, length);
  }

  #read(position: number, most: number): Buffer {
    return explaining(`cannot read ${this.name}`, () => {
      const left = Math.max(0, fstatSync(this.#file).size - position);
      const block = Buffer.allocUnsafe(Math.min(most, left));
      return block.subarray(0, readSync(this.#file, block, 0, block.length, position));
    });
  }
}
