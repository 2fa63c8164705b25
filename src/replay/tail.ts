import type { Exchange } from "../model/exchange.js";
import { attachedIn } from "../recorder/recording/attached.js";
import { blocksOf } from "../recorder/recording/lines.js";
import { exchangesIn } from "../recorder/recording/reader.js";

/** Reads a recording that is still being written. At its end it rests, so no line or exchange is taken half done. */
export class Tail {
  readonly #ended: Promise<void>;
  #wake: (more: boolean) => void = () => {};
  #rest: () => void = () => {};

  constructor(
    readonly file: string,
    take: (exchanges: AsyncIterable<Exchange>) => Promise<void>,
    warn: (message: string) => void,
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
