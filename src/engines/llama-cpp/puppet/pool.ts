// Shares the machine's cores among the puppets of all binaries and templates.

import type { PuppetPlan } from "../../../puppet/plan.js";
import { ConformError } from "../../../util/errors.js";
import type { Binary } from "./binary.js";
import { PuppetServer } from "./puppet-server.js";

/** A second server for one template pays for its start only with this many cases waiting. */
const WORTH_ANOTHER_SERVER = 6;
/** Servers kept for templates whose cases may still come. */
const MAX_IDLE = 4;

/** Runs one case at a time: on the server that its template's cases share, or on one made for that case. */
export class ServerSlot {
  busy = false;
  #closed = false;
  readonly #servers: { shared?: Promise<PuppetServer>; own?: Promise<PuppetServer> } = {};

  constructor(
    readonly binary: Binary,
    readonly plan: PuppetPlan,
  ) {}

  /** The server of the case under way. One that has died is started again. */
  async server(): Promise<PuppetServer> {
    const which = this.#servers.own ? "own" : "shared";
    const server = await this.#servers[which];
    return server?.serverProcess.alive ? server : this.#start(which, server?.plan ?? this.plan);
  }

  /** Until the case under way ends, `server` gives a server with this plan. */
  replan(plan: PuppetPlan): Promise<PuppetServer> {
    return this.#start("own", plan);
  }

  endCase(): Promise<void> {
    return this.#stop("own");
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#stop("own"), this.#stop("shared")]);
  }

  async #start(which: "shared" | "own", plan: PuppetPlan): Promise<PuppetServer> {
    await this.#stop(which);
    if (this.#closed) throw new ConformError("the run was stopped");
    this.#servers[which] = PuppetServer.start(this.binary, plan);
    return this.#servers[which];
  }

  async #stop(which: "shared" | "own"): Promise<void> {
    const server = this.#servers[which];
    this.#servers[which] = undefined;
    await server?.then(
      (started) => started.stop(),
      () => {},
    );
  }
}

interface Job {
  binary: Binary;
  plan: PuppetPlan;
  run(slot: ServerSlot): Promise<void>;
}

const serves = (slot: ServerSlot, { binary, plan }: Job): boolean =>
  slot.binary === binary && slot.plan === plan;

export class Pool {
  #waiting: Job[] = [];
  /** The most recently started comes last. */
  #slots: ServerSlot[] = [];
  readonly #closing = new Set<Promise<void>>();

  constructor(readonly cores: number) {}

  /** Cases with the same `plan` object share a server. */
  run<T>(binary: Binary, plan: PuppetPlan, task: (slot: ServerSlot) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const run = (slot: ServerSlot) =>
        task(slot)
          .finally(() => slot.endCase())
          .then(resolve, reject);
      this.#waiting.push({ binary, plan, run });
      // A case's neighbours arrive in the same turn, and the choice of servers depends on them.
      setImmediate(() => this.#dispatch());
    });
  }

  async close(binary: Binary): Promise<void> {
    this.#waiting = this.#waiting.filter((job) => job.binary !== binary);
    this.#retire(this.#slots.filter((slot) => slot.binary === binary));
    await Promise.all(this.#closing);
  }

  #dispatch(): void {
    while (this.#slots.filter(({ busy }) => busy).length < this.cores) {
      const job = this.#next();
      if (!job) break;
      this.#waiting.splice(this.#waiting.indexOf(job), 1);
      const slot = this.#idleFor(job) ?? new ServerSlot(job.binary, job.plan);
      if (!this.#slots.includes(slot)) this.#slots.push(slot);
      slot.busy = true;
      job.run(slot).then(() => {
        slot.busy = false;
        this.#dispatch();
      });
    }
    this.#retire(this.#slots.filter(({ busy }) => !busy).slice(0, -MAX_IDLE));
  }

  /** Best is a case for a server that stands idle, then one for a template that has no server yet. */
  #next(): Job | undefined {
    const waiting = this.#waiting;
    const slotsFor = (job: Job): number => this.#slots.filter((slot) => serves(slot, job)).length;
    const alike = ({ binary, plan }: Job): number =>
      waiting.filter((other) => other.binary === binary && other.plan === plan).length;
    return (
      waiting.find((job) => this.#idleFor(job)) ??
      waiting.find((job) => slotsFor(job) === 0) ??
      waiting.find((job) => alike(job) >= WORTH_ANOTHER_SERVER * slotsFor(job))
    );
  }

  #idleFor(job: Job): ServerSlot | undefined {
    return this.#slots.find((slot) => !slot.busy && serves(slot, job));
  }

  #retire(slots: ServerSlot[]): void {
    this.#slots = this.#slots.filter((slot) => !slots.includes(slot));
    for (const slot of slots) {
      const closing = slot.close().finally(() => this.#closing.delete(closing));
      this.#closing.add(closing);
    }
  }
}
