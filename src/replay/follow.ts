// Follows traffic files that another process may still be writing.
import { statSync } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ConformError } from "../model/errors.js";
import type { Exchange } from "../model/exchange.js";
import { isRecordingFile } from "../recorder/recording/reader.js";
import { findInputs, readExchanges } from "./inputs.js";

const POLL_MS = 250;
/** How long an exchange waits for its evidence, and a cut-off line for its end. */
const SETTLE_MS = 5000;
/** A changed file is read from its start. Resting for a multiple of that time keeps the cost down. */
const REST = 3;

interface Progress {
  /** The size at which nothing was left to wait for. */
  size?: number;
  given: number;
  /** Since when the exchanges before `until` have been known, some without evidence. */
  held?: { since: number; until: number };
}

export class Follower {
  readonly #files = new Map<string, Progress>();
  readonly #warned = new Set<string>();

  constructor(
    readonly paths: readonly string[],
    readonly onExchange: (exchange: Exchange, file: string) => unknown,
    readonly warn: (message: string) => void,
  ) {}

  /** Hands over what is new. */
  async catchUp(signal: AbortSignal): Promise<void> {
    const { recordings } = findInputs(this.paths);
    for (const file of recordings)
      await this.#read(file, recordings, signal).catch((error) => {
        // One bad file among several must not hide the others.
        if (recordings.length === 1) throw error;
        this.#warnOf(error);
      });
  }

  /** Goes on until the signal. A file that goes missing or bad costs a warning. */
  async follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const started = performance.now();
      await this.catchUp(signal).catch((error) => this.#warnOf(error));
      await sleep(POLL_MS + REST * (performance.now() - started), undefined, { signal }).catch(() => {});
    }
  }

  async #read(file: string, all: string[], signal: AbortSignal): Promise<void> {
    const stats = statSync(file, { throwIfNoEntry: false });
    const progress = this.#files.get(file) ?? { given: 0 };
    this.#files.set(file, progress);
    if (!stats?.size || stats.size === progress.size) return;
    progress.size = stats.size;
    const growing = isRecordingFile(file) && Math.abs(Date.now() - stats.mtimeMs) < SETTLE_MS;
    const ripe = progress.held && Date.now() - progress.held.since > SETTLE_MS ? progress.held.until : 0;
    const onWarning = (message: string): void => {
      if (growing) progress.size = undefined;
      else this.#warnOnce(message);
    };
    let count = 0;
    for await (const [exchange] of readExchanges([file], onWarning)) {
      if (signal.aborted) return;
      if (count++ !== progress.given) continue;
      const bare = !exchange.raw && !exchange.server && exchange.prompt === undefined;
      if (growing && bare && count > ripe) continue;
      progress.given++;
      await this.onExchange({ ...exchange, id: idAmong(all, file, exchange.id) }, file);
    }
    if (progress.given >= (progress.held?.until ?? 0)) progress.held = undefined;
    if (progress.given >= count) return;
    progress.size = undefined;
    progress.held ??= { since: Date.now(), until: count };
  }

  #warnOf(error: unknown): void {
    if (!(error instanceof ConformError)) throw error;
    this.#warnOnce(error.message);
  }

  #warnOnce(message: string): void {
    if (!this.#warned.has(message)) this.warn(message);
    this.#warned.add(message);
  }
}

/** As in a run, the folder tells apart two files of one name. */
function idAmong(files: string[], file: string, id: string): string {
  const shared = files.some((other) => other !== file && basename(other) === basename(file));
  return shared ? `${dirname(file).replaceAll(sep, "/")}/${id}` : id;
}
