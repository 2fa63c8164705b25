// The render servers of one vLLM. A start takes most of a minute, so the cases of one parser wait for each other.
import { Scratch } from "../../../replay/targets/scratch.js";
import { HttpClient } from "../../../util/http.js";
import { remember } from "../../../util/remember.js";
import { type Launcher, type Lease, Pool } from "../../pool.js";
import type { ServerProcess } from "../../server-process.js";
import { fetchVersion } from "../facts.js";
import { NotInstalled, type RenderPlan, startRenderServer } from "./render-server.js";

export class RenderServers implements Launcher<RenderPlan, ServerProcess> {
  /** Known once a server has started. */
  version: string | undefined;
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

  lease(): Lease<RenderPlan, ServerProcess> {
    return this.#pool.lease(this);
  }

  /** The same object for all plans that one server can serve. */
  share(plan: RenderPlan): RenderPlan {
    const key = JSON.stringify([plan.args, plan.model]);
    return remember(this.#plans, key, () => plan);
  }

  async start(plan: RenderPlan, signal: AbortSignal): Promise<ServerProcess> {
    if (this.#notInstalled) throw this.#notInstalled;
    this.onStart(plan);
    const server = await startRenderServer(this.binary, plan, this.#scratch, signal).catch((error) => {
      if (error instanceof NotInstalled) this.#notInstalled = error;
      throw error;
    });
    this.version ??= await fetchVersion(new HttpClient(server.url, { signal }));
    return server;
  }

  cleanUp(): void {
    this.#scratch.remove();
  }
}
