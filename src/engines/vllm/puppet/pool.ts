// A render server takes most of a minute to start. So the cases of one parser wait for each other, and share a start.
import pLimit, { type LimitFunction } from "p-limit";
import { ConformError } from "../../../util/errors.js";
import type { ServerProcess } from "../../llama-cpp/server/process.js";
import { NotInstalled, type RenderPlan } from "./render-server.js";

export type StartServer = (
  plan: RenderPlan,
  onSpawn: (server: ServerProcess) => void,
) => Promise<ServerProcess>;

type Task = (server: Promise<ServerProcess>) => Promise<void>;

export class RenderPool {
  readonly #limit: LimitFunction;
  readonly #waiting = new Map<string, Task[]>();
  /** The one that has been idle longest comes first. */
  readonly #idle = new Map<string, ServerProcess>();
  readonly #spawned = new Set<ServerProcess>();
  readonly #failedStarts = new Map<string, unknown>();
  /** Why no server may start any more. */
  #ended: ConformError | undefined;

  constructor(
    readonly start: StartServer,
    readonly jobs: number,
  ) {
    this.#limit = pLimit(jobs);
  }

  run<T>(plan: RenderPlan, work: (server: ServerProcess) => Promise<T>): Promise<T> {
    const key = JSON.stringify([plan.args, plan.model]);
    return new Promise((resolve, reject) => {
      const task: Task = (server) => server.then(work).then(resolve, reject);
      if (this.#waiting.get(key)?.push(task)) return;
      const tasks = [task];
      this.#waiting.set(key, tasks);
      void this.#limit(() => this.#workOff(key, plan, tasks));
    });
  }

  async close(): Promise<void> {
    this.#ended = new ConformError("the run was stopped");
    await Promise.all([...this.#spawned].map((server) => server.stop("SIGKILL")));
  }

  async #workOff(key: string, plan: RenderPlan, tasks: Task[]): Promise<void> {
    let server = this.#idle.get(key);
    this.#idle.delete(key);
    const living = async (): Promise<ServerProcess> => {
      if (!server?.alive) server = await this.#startOnce(key, plan);
      return server;
    };
    for (let task = tasks.shift(); task; task = tasks.shift()) await task(living());
    this.#waiting.delete(key);
    if (server?.alive) this.#idle.set(key, server);
  }

  /** Each server holds a gigabyte, so no more than `jobs` of them live at once. */
  async #makeRoom(): Promise<void> {
    const surplus = this.#limit.activeCount + this.#idle.size - this.jobs;
    const oldest = [...this.#idle].slice(0, Math.max(surplus, 0));
    for (const [key] of oldest) this.#idle.delete(key);
    await Promise.all(oldest.map(([, server]) => server.stop("SIGKILL")));
  }

  async #startOnce(key: string, plan: RenderPlan): Promise<ServerProcess> {
    const failure = this.#ended ?? this.#failedStarts.get(key);
    if (failure) throw failure;
    await this.#makeRoom();
    try {
      return await this.start(plan, (server) => {
        this.#spawned.add(server);
        if (this.#ended) void server.stop("SIGKILL");
      });
    } catch (error) {
      if (error instanceof NotInstalled) this.#ended ??= error;
      this.#failedStarts.set(key, error);
      throw error;
    }
  }
}
