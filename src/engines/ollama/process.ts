import { HttpClient } from "../../util/http.js";
import { POLL_TIMEOUT_MS, ServerProcess } from "../server-process.js";
import { fetchVersion } from "./version.js";

export const START_TIMEOUT_MS = 60_000;

/** An `ollama serve` that we started. Neither it nor its runners outlive this process. */
export class OllamaProcess extends ServerProcess {
  /** Known once it has started. */
  version = "";

  constructor(command: readonly string[], url: URL, env: NodeJS.ProcessEnv) {
    super(command, url, { ...env, OLLAMA_HOST: url.host });
  }

  protected override async answers(): Promise<boolean> {
    this.version = (await fetchVersion(new HttpClient(this.url, { timeoutMs: POLL_TIMEOUT_MS }))) ?? "";
    return this.version !== "";
  }
}
