import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Exchange } from "../core/exchange.js";
import { attachedIn } from "../traffic/recording/attached.js";
import { blocksOf } from "../traffic/recording/lines.js";
import { exchangesIn } from "../traffic/recording/reader.js";

const LOAD_POLL_MS = 50;
/** 2 MB a second, which takes some 10,000 streamed tokens. */
const BUSY_BYTES_A_POLL = 100_000;
/** Under such load, reading still takes one block of the file in this time. */
const LONGEST_PAUSE_MS = 2000;

export const currentSize = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

/** A pause that lasts while the file grows fast. At a low priority alone, judging still slows a busy proxy. */
export function pauseUnderLoad(file: string, isFinished: () => boolean): () => Promise<void> {
  let sizeSeen = 0;
  return async () => {
    for (let waited = 0; !isFinished() && waited < LONGEST_PAUSE_MS; waited += LOAD_POLL_MS) {
      const grown = currentSize(file) - sizeSeen;
      sizeSeen += grown;
      if (grown < BUSY_BYTES_A_POLL) return;
      await sleep(LOAD_POLL_MS);
    }
  };
}

/** Reads a recording that is still being written. At its end it rests, so no line or exchange is taken half done. */
export class Tail {
  readonly #ended: Promise<void>;
  #wake: (more: boolean) => void = () => {};
  #rest: () => void = () => {};

  constructor(
    readonly file: string,
    take: (exchanges: AsyncIterable<Exchange>) => Promise<void>,
    warn: (message: string) => void,
    /** Awaited before each block of the file is taken. */
    readonly pause?: () => Promise<void>,
  ) {
    this.#ended = take(this.#exchanges(warn));
  }

  /** Resolves once all that the file holds has been taken. */
  advance(): Promise<void> {
    const rested = new Promise<void>((resolve) => {
      this.#rest = resolve;
    });
    this.#wake(true);
    return Promise.race([rested, this.#ended]);
  }

  /** Hands over what still waits for its evidence. */
  end(): Promise<void> {
    this.#wake(false);
    return this.#ended;
  }

  async *#exchanges(warn: (message: string) => void): AsyncGenerator<Exchange> {
    // The file may be fresh only because raw output has just been attached to it.
    const attached = await attachedIn(this.file);
    for await (const exchange of exchangesIn(this.file, this.#blocks(), warn)) {
      const late = exchange.raw ? undefined : attached(exchange.number);
      yield late?.raw ? { ...exchange, ...late, rawMissing: undefined } : exchange;
    }
  }

  async *#blocks(): AsyncGenerator<Buffer> {
    for (let start = 0, more = true; more; ) {
      for await (const block of blocksOf(this.file, start)) {
        await this.pause?.();
        start += block.length;
        yield block;
      }
      more = await new Promise<boolean>((resolve) => {
        this.#wake = resolve;
        this.#rest();
      });
    }
  }
}
