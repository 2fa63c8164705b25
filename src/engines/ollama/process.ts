import { setTimeout as sleep } from "node:timers/promises";
import { ConformError } from "../../util/errors.js";
import { HttpClient } from "../../util/http.js";
import { ServerProcess } from "../server-process.js";
import { fetchVersion } from "./version.js";

const START_TIMEOUT_MS = 60_000;
const POLL_MS = 20;

/** An `ollama serve` that we started. Neither it nor its runners outlive this process. */
export class OllamaProcess extends ServerProcess {
  constructor(command: readonly string[], port: number, env: NodeJS.ProcessEnv) {
    const url = new URL(`http://127.0.0.1:${port}`);
    super(command, url, { ...env, OLLAMA_HOST: url.host });
  }

  /** Resolves with its version, once it answers. */
  async started(signal?: AbortSignal): Promise<string> {
    const deadline = AbortSignal.timeout(START_TIMEOUT_MS);
    const stop = signal ? AbortSignal.any([signal, deadline]) : deadline;
    const client = new HttpClient(this.url, { signal: stop });
    while (this.alive && !stop.aborted) {
      const version = await fetchVersion(client);
      if (version) return version;
      await sleep(POLL_MS);
    }
    const how = this.alive ? "did not become ready" : await this.exited;
    await this.stop();
    throw new ConformError([`${this.command[0]} ${how}`, this.lastWords()].filter(Boolean).join(": "));
  }
}
