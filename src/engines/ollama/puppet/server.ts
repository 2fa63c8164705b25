// One Ollama of our own, with an empty home, that takes puppets as models.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "../../../apis/decoder.js";
import type { PuppetPlan } from "../../../puppet/plan.js";
import { makeTemporaryFolder, removeTemporaryFolder } from "../../../puppet/temporary-folder.js";
import type { Vocabulary } from "../../../puppet/vocabulary.js";
import { ConformError, explaining } from "../../../util/errors.js";
import { HttpClient, jsonBody } from "../../../util/http.js";
import { asArray, asString, type JsonObject } from "../../../util/json.js";
import { remember } from "../../../util/remember.js";
import type { Transfer } from "../../../util/wire.js";
import { freeAddress } from "../../server-process.js";
import { findLoaded } from "../evidence/facts.js";
import { OllamaProcess, START_TIMEOUT_MS } from "../process.js";
import { isBefore } from "../version.js";
import type { ModelSetUp } from "./built-in.js";
import { buildModel, type ModelFile } from "./model.js";

/** The first version that can switch its cloud features off. */
const OLDEST_VERSION = "0.16.2";
const INSTALL = `Install Ollama ${OLDEST_VERSION} or newer, from ollama.com or with: micromamba create -n ollama -c conda-forge ollama`;
/** All else, such as the user's own OLLAMA_ settings and proxies, is kept from it. */
const INHERITED = /^(?:PATH|(?:DY)?LD_LIBRARY_PATH|SYSTEMROOT)$/i;
const FOLDER_VARIABLES = ["HOME", "TMPDIR", "USERPROFILE", "LOCALAPPDATA", "TEMP", "TMP"];
const UNLOAD_POLL_MS = 10;
const UNLOAD_POLLS = 1000;

export interface Puppet {
  /** The name of the model. */
  name: string;
  plan: PuppetPlan;
  vocabulary: Vocabulary;
  /** As Ollama sees them, such as `tools` and `thinking`. */
  capabilities: string[];
}

export function isolatedEnv(home: string): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    ...Object.fromEntries(FOLDER_VARIABLES.map((name) => [name, home])),
    OLLAMA_NO_CLOUD: "1",
    OLLAMA_FLASH_ATTENTION: "0",
    OLLAMA_MAX_LOADED_MODELS: "4",
    // Its runners have one thread of work each, and more only spin.
    GOMAXPROCS: "2",
  };
}

/** Gives an Ollama that is running. One that has died is started again. */
export type HostSource = () => Promise<PuppetHost>;

export class PuppetHost {
  readonly client: HttpClient;
  readonly #puppets = new Map<PuppetPlan, Promise<Puppet>>();

  private constructor(
    readonly serverProcess: OllamaProcess,
    readonly home: string,
    timeoutMs: number,
  ) {
    this.client = new HttpClient(serverProcess.url, { timeoutMs });
  }

  get alive(): boolean {
    return this.serverProcess.alive;
  }

  get version(): string {
    return this.serverProcess.version;
  }

  /** `variables` are those of the user's that it is to have all the same. */
  static async start(
    binary: string,
    timeoutMs: number,
    { variables, signal }: { variables?: NodeJS.ProcessEnv; signal?: AbortSignal } = {},
  ): Promise<PuppetHost> {
    const url = await freeAddress();
    const home = makeTemporaryFolder("conform-ollama-");
    const serverProcess = new OllamaProcess([binary, "serve"], url, { ...isolatedEnv(home), ...variables });
    const host = new PuppetHost(serverProcess, home, timeoutMs);
    try {
      await serverProcess.ready(START_TIMEOUT_MS, signal);
      if (isBefore(host.version, OLDEST_VERSION))
        throw new ConformError(`${binary} is Ollama ${host.version}, which is too old`);
      return host;
    } catch (error) {
      await host.stop();
      throw error instanceof ConformError ? new ConformError(`${error.message}. ${INSTALL}`) : error;
    }
  }

  /** Cases with the same `plan` object share a model, so a plan goes with one `setUp` only. */
  puppet(plan: PuppetPlan, setUp: ModelSetUp): Promise<Puppet> {
    return remember(this.#puppets, plan, () => this.#create(`puppet-${this.#puppets.size}`, plan, setUp));
  }

  /** Puts a model's file where Ollama looks for it. */
  store({ gguf, digest }: ModelFile): void {
    const blob = join(this.home, ".ollama", "models", "blobs", digest.replace(":", "-"));
    explaining(`cannot write ${blob}`, () => {
      mkdirSync(dirname(blob), { recursive: true });
      // A runner may have this very file open already.
      if (!existsSync(blob)) writeFileSync(blob, gguf);
    });
  }

  /** Throws if Ollama cannot run the puppet at all. */
  async load({ name }: Puppet): Promise<void> {
    this.#require(await this.client.post("/api/chat", { model: name }));
  }

  /** Ends the model's runner. The next request starts another. */
  async unload({ name }: Puppet): Promise<void> {
    await this.client.post("/api/chat", { model: name, keep_alive: 0 });
    for (let poll = 0; poll < UNLOAD_POLLS; poll++) {
      if (!(await findLoaded(this.client, name))) return;
      await sleep(UNLOAD_POLL_MS);
    }
    await this.stop();
  }

  async stop(): Promise<void> {
    await this.serverProcess.stop("SIGKILL");
    removeTemporaryFolder(this.home);
  }

  async #create(name: string, plan: PuppetPlan, setUp: ModelSetUp): Promise<Puppet> {
    const { vocabulary, file, creation } = buildModel(name, plan, setUp);
    this.store(file);
    this.#require(await this.client.post("/api/create", creation));
    const { capabilities } = this.#require(await this.client.post("/api/show", { model: name }));
    return { name, plan, vocabulary, capabilities: asArray(capabilities).map(asString) };
  }

  #require(transfer: Transfer): JsonObject {
    const { response, error } = transfer;
    if (response && response.status < 300) return jsonBody(transfer) ?? {};
    const cause = response ? errorMessage(new TextDecoder().decode(response.body)) : error;
    throw new ConformError(`Ollama ${this.version} did not take the puppet: ${cause}`);
  }
}
