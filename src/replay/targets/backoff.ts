// A busy server is asked again, when it says that it may be.
import { setTimeout as sleep } from "node:timers/promises";
import type { SentTransfer } from "../../util/http.js";

export const BUSY = [429, 503];
const MAX_TRIES = 5;
/** A server that asks for a longer wait is out of quota, not busy. */
const MAX_WAIT_MS = 120_000;

/** `Retry-After` is in seconds, or a date. */
function askedWaitMs(header = ""): number | undefined {
  const ms = /^\s*[\d.]+\s*$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : ms;
}

/** One for each server: a wait that it asks for holds back all requests to it. */
export class Backoff {
  #notBefore = 0;
  /** The answer with which it asked for too long a wait. */
  #dismissal: SentTransfer | undefined;

  constructor(readonly signal: AbortSignal) {}

  /** The first answer that is not "busy", or else the last. */
  async send(request: () => Promise<SentTransfer>): Promise<SentTransfer> {
    for (let tries = 1; ; tries++) {
      if (this.#dismissal) return this.#dismissal;
      while (Date.now() < this.#notBefore)
        await sleep(this.#notBefore - Date.now(), undefined, { signal: this.signal });
      const transfer = await request();
      const { response } = transfer;
      if (!response || !BUSY.includes(response.status)) return transfer;
      const waitMs = askedWaitMs(response.headers["retry-after"]) ?? 500 * 2 ** tries;
      if (waitMs > MAX_WAIT_MS || tries === MAX_TRIES) this.#dismissal = transfer;
      this.#notBefore = Math.max(this.#notBefore, Date.now() + waitMs);
    }
  }
}
