// Shares the machine's cores among the puppets of all binaries and templates.
import { ConformError } from "../../model/errors.js";
import type { Binary } from "./binary.js";
import { Stage, type StagePlan } from "./stage.js";

/** A second server for one template pays for its start only with this many cases waiting. */
const WORTH_ANOTHER_SERVER = 6;
/** Servers kept for templates whose cases may still come. */
const MAX_IDLE = 4;

/** Runs one case at a time: on the server that its template's cases share, or on one made for that case. */
export class Lane {
  busy = false;
  #closed = false;
  readonly #stages: { shared?: Promise<Stage>; own?: Promise<Stage> } = {};

  constructor(
    readonly binary: Binary,
    readonly plan: StagePlan,
  ) {}

  /** The server of the case under way. One that has died is started again. */
  async stage(): Promise<Stage> {
    const which = this.#stages.own ? "own" : "shared";
    const stage = await this.#stages[which];
    return stage?.server.alive ? stage : this.#start(which, stage?.plan ?? this.plan);
  }

  /** Until the case under way ends, `stage` gives a server with this plan. */
  replan(plan: StagePlan): Promise<Stage> {
    return this.#start("own", plan);
  }

  endCase(): Promise<void> {
    return this.#stop("own");
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#stop("own"), this.#stop("shared")]);
  }

  async #start(which: "shared" | "own", plan: StagePlan): Promise<Stage> {
    await this.#stop(which);
    if (this.#closed) throw new ConformError("the run was stopped");
    this.#stages[which] = Stage.start(this.binary, plan);
    return this.#stages[which];
  }

  async #stop(which: "shared" | "own"): Promise<void> {
    const stage = this.#stages[which];
    this.#stages[which] = undefined;
    await stage?.then(
      (started) => started.stop(),
      () => {},
    );
  }
}

interface Job {
  binary: Binary;
  plan: StagePlan;
  run(lane: Lane): Promise<void>;
}

const serves = (lane: Lane, { binary, plan }: Job): boolean => lane.binary === binary && lane.plan === plan;

export class Pool {
  #waiting: Job[] = [];
  /** The most recently started comes last. */
  #lanes: Lane[] = [];
  readonly #closing = new Set<Promise<void>>();

  constructor(readonly cores: number) {}

  /** Cases with the same `plan` object share a server. */
  run<T>(binary: Binary, plan: StagePlan, task: (lane: Lane) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const run = (lane: Lane) =>
        task(lane)
          .finally(() => lane.endCase())
          .then(resolve, reject);
      this.#waiting.push({ binary, plan, run });
      // A case's neighbours arrive in the same turn, and the choice of servers depends on them.
      setImmediate(() => this.#dispatch());
    });
  }

  async close(binary: Binary): Promise<void> {
    this.#waiting = this.#waiting.filter((job) => job.binary !== binary);
    this.#retire(this.#lanes.filter((lane) => lane.binary === binary));
    await Promise.all(this.#closing);
  }

  #dispatch(): void {
    while (this.#lanes.filter(({ busy }) => busy).length < this.cores) {
      const job = this.#next();
      if (!job) break;
      this.#waiting.splice(this.#waiting.indexOf(job), 1);
      const lane = this.#idleFor(job) ?? new Lane(job.binary, job.plan);
      if (!this.#lanes.includes(lane)) this.#lanes.push(lane);
      lane.busy = true;
      job.run(lane).then(() => {
        lane.busy = false;
        this.#dispatch();
      });
    }
    this.#retire(this.#lanes.filter(({ busy }) => !busy).slice(0, -MAX_IDLE));
  }

  /** Best is a case for a server that stands idle, then one for a template that has no server yet. */
  #next(): Job | undefined {
    const waiting = this.#waiting;
    const lanesFor = (job: Job): number => this.#lanes.filter((lane) => serves(lane, job)).length;
    const alike = ({ binary, plan }: Job): number =>
      waiting.filter((other) => other.binary === binary && other.plan === plan).length;
    return (
      waiting.find((job) => this.#idleFor(job)) ??
      waiting.find((job) => lanesFor(job) === 0) ??
      waiting.find((job) => alike(job) >= WORTH_ANOTHER_SERVER * lanesFor(job))
    );
  }

  #idleFor(job: Job): Lane | undefined {
    return this.#lanes.find((lane) => !lane.busy && serves(lane, job));
  }

  #retire(lanes: Lane[]): void {
    this.#lanes = this.#lanes.filter((lane) => !lanes.includes(lane));
    for (const lane of lanes) {
      const closing = lane.close().finally(() => this.#closing.delete(closing));
      this.#closing.add(closing);
    }
  }
}
