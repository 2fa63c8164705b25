// Shares the cases among a few Ollamas. Each runs one case at a time, so that no case can hold up another.
import pLimit, { type LimitFunction } from "p-limit";
import { ConformError } from "../../../util/errors.js";
import { PuppetHost } from "./server.js";

/** Gives an Ollama that is running. One that has died is started again. */
export type HostSource = () => Promise<PuppetHost>;

interface Slot {
  host?: Promise<PuppetHost>;
}

export class Hosts {
  readonly #limit: LimitFunction;
  readonly #slots: Slot[] = [];
  readonly #idle: Slot[] = [];
  #closed = false;

  constructor(
    readonly binary: string,
    readonly timeoutMs: number,
    count: number,
  ) {
    this.#limit = pLimit(count);
  }

  run<T>(task: (source: HostSource) => Promise<T>): Promise<T> {
    return this.#limit(async () => {
      const slot = this.#idle.pop() ?? {};
      if (!this.#slots.includes(slot)) this.#slots.push(slot);
      return task(() => this.#running(slot)).finally(() => this.#idle.push(slot));
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#slots.map(async ({ host }) => (await host)?.stop()));
  }

  async #running(slot: Slot): Promise<PuppetHost> {
    const host = await slot.host?.catch(() => undefined);
    if (host?.serverProcess.alive) return host;
    await host?.stop();
    if (this.#closed) throw new ConformError("the run was stopped");
    slot.host = PuppetHost.start(this.binary, this.timeoutMs);
    return slot.host;
  }
}
