// Shares servers among cases, and keeps a limited number of them at work. A server runs one case at a time.
import { isDeepStrictEqual } from "node:util";
import { ConformError } from "../util/errors.js";

export interface PooledServer {
  readonly alive: boolean;
  stop(): Promise<void>;
}

/** Starts the servers of one program. A plan says how one of them is set up. */
export interface Launcher<Plan, Server> {
  /** `signal` aborts once the server is no longer wanted. */
  start(plan: Plan, signal: AbortSignal): Promise<Server>;
  /** Called when all of its servers have ended. */
  cleanUp?(): void;
}

/** One target's use of a launcher's servers. They end when all leases that have used them are closed. */
export interface Lease<Plan, Server extends PooledServer> {
  /** Cases with the same `plan` object share a server. One that failed to start fails each of them. */
  run<T>(plan: Plan, task: (slot: Slot<Plan, Server>) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export interface PoolLimits {
  /** How many servers work at once. */
  jobs: number;
  /** How many more are kept for cases that may still come. */
  spare?: number;
  /** How many cases must wait for each server of a plan before another one pays for its start. */
  worthAnotherServer?: number;
}

const stopped = (): ConformError => new ConformError("the run was stopped");

/** The server that the cases of one plan share, and the last one that a case has needed in its place. */
export class Slot<Plan, Server extends PooledServer> {
  busy = false;
  readonly #closing = new AbortController();
  readonly #servers: { shared?: Promise<Server>; own?: Promise<Server> } = {};
  #ownPlan: Plan;
  #inUse: "shared" | "own" = "shared";

  constructor(
    readonly launcher: Launcher<Plan, Server>,
    readonly plan: Plan,
  ) {
    this.#ownPlan = plan;
  }

  /** The server of the case under way. One that has died is started again. */
  async server(): Promise<Server> {
    const server = await this.#servers[this.#inUse];
    return server?.alive ? server : this.#start(this.#inUse);
  }

  /** Until the case under way ends, `server` gives a server with this plan. One with an equal plan is used again. */
  async replan(plan: Plan): Promise<Server> {
    if (!isDeepStrictEqual(plan, this.#ownPlan)) await this.#stop("own");
    this.#ownPlan = plan;
    this.#inUse = "own";
    return this.server();
  }

  endCase(): void {
    this.#inUse = "shared";
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#stop("own"), this.#stop("shared")]);
  }

  async #start(which: "shared" | "own"): Promise<Server> {
    await this.#stop(which);
    if (this.#closing.signal.aborted) throw stopped();
    const plan = which === "own" ? this.#ownPlan : this.plan;
    this.#servers[which] = this.launcher.start(plan, this.#closing.signal);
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

interface Job<Plan, Server extends PooledServer> {
  launcher: Launcher<Plan, Server>;
  plan: Plan;
  run(slot: Slot<Plan, Server>): Promise<void>;
  reject(error: Error): void;
}

type Demand = { launcher: unknown; plan: unknown };

const areAlike = (a: Demand, b: Demand): boolean => a.launcher === b.launcher && a.plan === b.plan;

export class Pool<Plan, Server extends PooledServer> {
  #waiting: Job<Plan, Server>[] = [];
  /** The most recently used comes last. */
  #slots: Slot<Plan, Server>[] = [];
  readonly #closing = new Set<Promise<void>>();
  readonly #leases = new Map<Lease<Plan, Server>, Launcher<Plan, Server>>();

  constructor(readonly limits: PoolLimits) {}

  lease(launcher: Launcher<Plan, Server>): Lease<Plan, Server> {
    let isClosed = false;
    const lease: Lease<Plan, Server> = {
      run: async (plan, task) => {
        // A case that was still waiting for its template must not start a server after the run.
        if (isClosed) throw stopped();
        this.#leases.set(lease, launcher);
        return this.#run(launcher, plan, task);
      },
      close: async () => {
        isClosed = true;
        this.#leases.delete(lease);
        if (![...this.#leases.values()].includes(launcher)) await this.#close(launcher);
      },
    };
    return lease;
  }

  #run<T>(
    launcher: Launcher<Plan, Server>,
    plan: Plan,
    task: (slot: Slot<Plan, Server>) => Promise<T>,
  ): Promise<T> {
    return new Promise((resolve, reject) => {
      const run = (slot: Slot<Plan, Server>) =>
        task(slot)
          .finally(() => slot.endCase())
          .then(resolve, reject);
      this.#waiting.push({ launcher, plan, run, reject });
      // A case's neighbours arrive in the same turn, and the choice of servers depends on them.
      setImmediate(() => this.#dispatch());
    });
  }

  /** Ends this launcher's servers, and rejects the cases that wait for one. */
  async #close(launcher: Launcher<Plan, Server>): Promise<void> {
    for (const job of this.#waiting) if (job.launcher === launcher) job.reject(stopped());
    this.#waiting = this.#waiting.filter((job) => job.launcher !== launcher);
    this.#retire(this.#slots.filter((slot) => slot.launcher === launcher));
    await Promise.all(this.#closing);
    launcher.cleanUp?.();
  }

  #dispatch(): void {
    const { jobs, spare = 0 } = this.limits;
    while (this.#slots.filter(({ busy }) => busy).length < jobs) {
      const job = this.#next();
      if (!job) break;
      this.#waiting.splice(this.#waiting.indexOf(job), 1);
      const slot = this.#idleFor(job) ?? new Slot(job.launcher, job.plan);
      this.#slots = [...this.#slots.filter((other) => other !== slot), slot];
      slot.busy = true;
      job.run(slot).then(() => {
        slot.busy = false;
        this.#dispatch();
      });
    }
    const surplus = Math.max(this.#slots.length - jobs - spare, 0);
    this.#retire(this.#slots.filter(({ busy }) => !busy).slice(0, surplus));
  }

  /** Best is a case for a server that stands idle, then one for a plan that has no server yet. */
  #next(): Job<Plan, Server> | undefined {
    const { worthAnotherServer = 0 } = this.limits;
    const waiting = this.#waiting;
    const count = (all: Demand[], job: Demand): number => all.filter((each) => areAlike(each, job)).length;
    return (
      waiting.find((job) => this.#idleFor(job)) ??
      waiting.find((job) => count(this.#slots, job) === 0) ??
      waiting.find((job) => count(waiting, job) >= worthAnotherServer * count(this.#slots, job))
    );
  }

  #idleFor(job: Demand): Slot<Plan, Server> | undefined {
    return this.#slots.find((slot) => !slot.busy && areAlike(slot, job));
  }

  #retire(slots: Slot<Plan, Server>[]): void {
    this.#slots = this.#slots.filter((slot) => !slots.includes(slot));
    for (const slot of slots) {
      const closing = slot.close().finally(() => this.#closing.delete(closing));
      this.#closing.add(closing);
    }
  }
}
