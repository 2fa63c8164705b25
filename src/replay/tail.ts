import type { Exchange } from "../core/exchange.js";
import { attachedIn } from "../traffic/recording/attached.js";
import { exchangesIn } from "../traffic/recording/reader.js";
import { FollowedFile } from "../util/follow-file.js";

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
    const blocks = new FollowedFile(this.file, "start").blocks(() => this.#waitForMore());
    for await (const exchange of exchangesIn(this.file, blocks, warn)) {
      const late = exchange.raw ? undefined : attached(exchange.number);
      yield late?.raw ? { ...exchange, ...late, rawMissing: undefined } : exchange;
    }
  }

  #waitForMore(): Promise<boolean> {
    return new Promise((resolve) => {
      this.#wake = resolve;
      this.#rest();
    });
  }
}
