// The render servers of one vLLM. A start takes most of a minute, so the cases of one parser wait for each other.
import { Scratch } from "../../../replay/targets/scratch.js";
import { Pool } from "../../pool.js";
import type { ServerProcess } from "../../server-process.js";
import { VllmClient } from "../client.js";
import { NotInstalled, type RenderPlan, startRenderServer } from "./render-server.js";

export class RenderServers {
  /** Known once a server has started. */
  version: string | undefined;
  /** The targets that have used these servers, and are not closed yet. */
  readonly #users = new Set<unknown>();
  readonly #pool: Pool<RenderPlan, ServerProcess>;
  readonly #scratch = new Scratch({ prefixes: ["VLLM_"], folders: ["VLLM_CACHE_ROOT", "VLLM_CONFIG_ROOT"] });
  readonly #plans = new Map<string, RenderPlan>();
  #notInstalled: NotInstalled | undefined;

  constructor(
    readonly binary: string,
    jobs: number,
    readonly onStart: (plan: RenderPlan) => void,
  ) {
    this.#pool = new Pool({ jobs, worthAnotherServer: Infinity });
  }

  run<T>(user: unknown, plan: RenderPlan, work: (server: ServerProcess) => Promise<T>): Promise<T> {
    this.#users.add(user);
    const key = JSON.stringify([plan.args, plan.model]);
    const shared = this.#plans.get(key) ?? plan;
    this.#plans.set(key, shared);
    return this.#pool.run(this, shared, async (slot) => work(await slot.server()));
  }

  async start(plan: RenderPlan, signal: AbortSignal): Promise<ServerProcess> {
    if (this.#notInstalled) throw this.#notInstalled;
    this.onStart(plan);
    const server = await startRenderServer(this.binary, plan, this.#scratch, signal).catch((error) => {
      if (error instanceof NotInstalled) this.#notInstalled = error;
      throw error;
    });
    this.version ??= await new VllmClient(server.url, { signal }).version();
    return server;
  }

  /** The servers end with their last user. */
  async release(user: unknown): Promise<void> {
    this.#users.delete(user);
    if (this.#users.size > 0) return;
    await this.#pool.close(this);
    this.#scratch.remove();
  }
}
