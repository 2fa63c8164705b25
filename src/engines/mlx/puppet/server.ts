// An mlx_lm.server of our own. A request that names the puppet would unload the model of the user's server.
import { createHash } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Vocabulary } from "../../../puppet/vocabulary.js";
import type { ReproFiles } from "../../../replay/target.js";
import { Scratch } from "../../../replay/targets/scratch.js";
import { ConformError, explaining } from "../../../util/errors.js";
import { HttpClient, jsonBody } from "../../../util/http.js";
import { OFFLINE, startOnFreePort } from "../../python-server.js";
import type { ServerProcess } from "../../server-process.js";
import { startWords } from "../command.js";
import { readVersion } from "../recognition.js";
import { MlxLog } from "../server-log.js";
import { listFolderFiles } from "./model-folder.js";

const START_TIMEOUT_MS = 300_000;
const HOW_TO_INSTALL =
  "--mlx takes a Python that has mlx-lm: pip install mlx-lm, and on Linux also 'mlx[cpu]'";

export class MlxServer {
  version: string | undefined;
  /** Whether it lacks a parser, for each template that it has loaded. Asking again would cost a load of the model. */
  readonly lacksParserFor = new Map<string, boolean>();
  #folder: string | undefined;

  private constructor(
    readonly serverProcess: ServerProcess,
    readonly log: MlxLog,
    readonly scratch: Scratch,
  ) {}

  static async start(location: string, args: readonly string[], signal: AbortSignal): Promise<MlxServer> {
    const [log, scratch] = [new MlxLog(), new Scratch()];
    // Python would otherwise import whatever lies in the current folder.
    const env = { ...scratch.env, ...OFFLINE, PYTHONSAFEPATH: "1" };
    const serverProcess = await startOnFreePort([...startWords(location), ...args], env, log);
    serverProcess.stopSignal = "SIGKILL";
    const server = new MlxServer(serverProcess, log, scratch);
    try {
      await serverProcess.ready(START_TIMEOUT_MS, signal).catch((error) => {
        throw new ConformError(`${error.message}\n${HOW_TO_INSTALL}`);
      });
      await server.#greet(location, signal);
      return server;
    } catch (error) {
      await server.stop();
      throw error;
    }
  }

  get alive(): boolean {
    return this.serverProcess.alive;
  }

  /** Returns what a request names as its `model`. The server keeps a model for as long as that stays the same. */
  offer(files: ReproFiles): string {
    const hash = createHash("sha256");
    for (const content of files.values()) hash.update(content);
    const folder = join(this.scratch.folder, hash.digest("hex").slice(0, 16));
    if (folder === this.#folder) return folder;
    explaining("cannot write the puppet", () => {
      if (this.#folder !== undefined) rmSync(this.#folder, { recursive: true, force: true });
      mkdirSync(folder);
      for (const [name, content] of files) writeFileSync(join(folder, name), content);
    });
    this.#folder = folder;
    return folder;
  }

  async stop(): Promise<void> {
    await this.serverProcess.stop();
    this.scratch.remove();
  }

  /** Only a reply tells its version, and that it can load a puppet. */
  async #greet(location: string, signal: AbortSignal): Promise<void> {
    const vocabulary = new Vocabulary({ bos: "<s>", eos: "</s>", tokens: [] });
    const model = this.offer(listFolderFiles({ vocabulary, endTokens: [], lag: 1, template: "Hi" }));
    const client = new HttpClient(this.serverProcess.url, { timeoutMs: START_TIMEOUT_MS, signal });
    const reply = jsonBody(await client.post("/v1/completions", { model, prompt: "Hi", max_tokens: 1 }));
    if (!reply)
      throw new ConformError(`${location} could not load the puppet:\n${this.serverProcess.lastWords()}`);
    this.version = readVersion(reply.system_fingerprint);
  }
}
