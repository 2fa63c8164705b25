// Follows traffic files that another process may still be writing.

import { existsSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Exchange } from "../core/exchange.js";
import type { Warn } from "../core/options.js";
import { isOwnRecording, readTraffic } from "../traffic/importers/traffic-files.js";
import { findInputs, idPrefix } from "../traffic/input-files.js";
import { blocksOf, linesOf } from "../traffic/recording/lines.js";
import { ConformError } from "../util/errors.js";
import { remember } from "../util/remember.js";
import { withoutRepeats } from "../util/warn-once.js";
import { Tail } from "./tail.js";

const POLL_MS = 250;
/** A recording that has not changed for this long is taken to be finished, until it changes again. */
const QUIET_MS = 600_000;
/** Resting for a multiple of the time that a round took keeps a large folder cheap. */
const REST = 3;

/** How a line begins that `conform attach` has added. */
const ATTACHED = Buffer.from('{"type":"evidence","attached":true');

async function wasAttachedTo(file: string, since: number): Promise<boolean> {
  for await (const lines of linesOf(file, blocksOf(file, since)))
    if (lines.some(({ bytes }) => bytes.subarray(0, ATTACHED.length).equals(ATTACHED))) return true;
  return false;
}

interface Progress {
  size: number;
  /** A file that is read again has no news before this many exchanges. */
  given: number;
  tail?: Tail;
}

export class Follower {
  /** Raw output was attached to an exchange that it has handed over. It then stops, and only a new one can give that. */
  isOutdated = false;
  readonly #files = new Map<string, Progress>();
  readonly #warn: Warn;

  constructor(
    readonly paths: readonly string[],
    readonly onExchange: (exchange: Exchange, file: string) => unknown,
    warn: Warn,
  ) {
    this.#warn = withoutRepeats(warn, Infinity);
  }

  /** Hands over what is new. A folder may be yet to come. */
  async catchUp(signal: AbortSignal): Promise<void> {
    const { recordings } = findInputs(this.paths.filter((path) => existsSync(path)));
    for (const file of recordings)
      await this.#read(file, recordings, signal).catch((error) => {
        // One bad file among several must not hide the others.
        if (recordings.length === 1) throw error;
        this.#warnOf(error);
      });
  }

  /** Goes on until the signal, or until it is outdated. A file that goes bad costs a warning. */
  async follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !this.isOutdated) {
      const started = performance.now();
      await this.catchUp(signal).catch((error) => this.#warnOf(error));
      await sleep(POLL_MS + Math.min(2000, REST * (performance.now() - started)), undefined, {
        signal,
      }).catch(() => {});
    }
  }

  async #read(file: string, all: string[], signal: AbortSignal): Promise<void> {
    const { size = 0, mtimeMs = 0 } = statSync(file, { throwIfNoEntry: false }) ?? {};
    const progress = remember(this.#files, file, () => ({ size: 0, given: 0 }));
    const take = async (exchanges: AsyncIterable<Exchange>): Promise<void> => {
      let count = 0;
      for await (const exchange of exchanges) {
        if (signal.aborted) return;
        if (count++ < progress.given) continue;
        progress.given++;
        await this.onExchange({ ...exchange, id: idPrefix(file, all) + exchange.id }, file);
      }
    };
    const growing = Date.now() - mtimeMs < QUIET_MS && isOwnRecording(file);
    if (size !== progress.size) {
      if (progress.size > 0 && isOwnRecording(file))
        this.isOutdated ||= await wasAttachedTo(file, progress.size);
      progress.size = size;
      if (growing) progress.tail ??= new Tail(file, take, this.#warn);
      await (progress.tail?.advance() ?? take(readTraffic(file, this.#warn)));
    }
    if (growing) return;
    const { tail } = progress;
    progress.tail = undefined;
    await tail?.end();
  }

  #warnOf(error: unknown): void {
    if (!(error instanceof ConformError)) throw error;
    this.#warn(error.message);
  }
}
