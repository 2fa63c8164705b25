// The user's binary on a model of ours: a puppet, or one without weights that is asked what the real one would be given.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { MODEL_FILE } from "../../../puppet/model.js";
import { makeTemporaryFolder, removeTemporaryFolder } from "../../../puppet/temporary-folder.js";
import { explaining } from "../../../util/errors.js";
import { freeAddress } from "../../server-process.js";
import { LlamaClient } from "../server/client.js";
import { withoutUserSettings } from "../server/environment.js";
import { LlamaProcess } from "../server/process.js";
import type { Binary } from "./binary.js";

const START_TIMEOUT_MS = 60_000;
/** Another program may take a free port before the server does. */
const PORTS_TRIED = 3;
const PORT_TAKEN = "couldn't bind HTTP server socket";
/** Whatever -t says, a build's maths libraries start a thread for each core, and these spin while they wait. */
const ONE_THREAD = { OMP_NUM_THREADS: "1", MKL_NUM_THREADS: "1", KMP_BLOCKTIME: "0" };

export interface OwnServerPlan {
  gguf: Buffer;
  args: readonly string[];
  /** For its answers. */
  timeoutMs?: number;
}

export class OwnServer {
  readonly serverProcess: LlamaProcess;
  readonly client: LlamaClient;
  readonly #folder = makeTemporaryFolder("conform-puppet-");

  private constructor(binary: Binary, { gguf, args, timeoutMs = START_TIMEOUT_MS }: OwnServerPlan, url: URL) {
    const model = join(this.#folder, MODEL_FILE);
    explaining(`cannot write ${model}`, () => writeFileSync(model, gguf));
    const command = [
      ...binary.command(Number(url.port), this.#folder),
      "-m",
      model,
      "--port",
      url.port,
      ...args,
    ];
    // The user's own settings for a real model, such as a key or a draft model, must not reach it.
    this.serverProcess = new LlamaProcess(command, url, {
      ...withoutUserSettings(this.#folder),
      ...ONE_THREAD,
    });
    this.serverProcess.stopSignal = binary.stopSignal;
    this.client = new LlamaClient(url, { timeoutMs });
  }

  static async start(binary: Binary, plan: OwnServerPlan, signal?: AbortSignal): Promise<OwnServer> {
    for (let tried = 1; ; tried++) {
      const server = new OwnServer(binary, plan, await freeAddress());
      try {
        await server.serverProcess.ready(START_TIMEOUT_MS, signal);
        return server;
      } catch (error) {
        await server.stop();
        if (tried === PORTS_TRIED || !String(error).includes(PORT_TAKEN)) throw error;
      }
    }
  }

  get alive(): boolean {
    return this.serverProcess.alive;
  }

  async stop(): Promise<void> {
    await this.serverProcess.stop();
    removeTemporaryFolder(this.#folder);
  }
}
