// The recorder's own calls to the server. Where that swaps models, they must never make it load one.
import type { Agent } from "node:http";
import { LRUCache } from "lru-cache";
import type { ServerFacts } from "../../../core/exchange.js";
import { connectionPool } from "../../../util/http.js";
import { LlamaClient } from "../server/client.js";
import {
  type Deployment,
  detectDeployment,
  routerArgs,
  swapAliases,
  swapModels,
} from "../server/deployment.js";
import { fetchSlots, type Slot } from "./slots.js";

/** A busy server answers its side routes only when an HTTP thread comes free. */
const TIMEOUT_MS = 120_000;
const CONNECTIONS = 4;
/** No server restarts with another model within this time, so exchanges that begin together share one answer. */
const FRESH_MS = 50;
const REMEMBERED_MODELS = 256;
const SLOTS_RETRY_MS = 60_000;

export interface Server {
  url: URL;
  serverArgs?: string[];
  /** Ends all waiting, when the recorder stops. */
  signal: AbortSignal;
}

/** Whom an exchange asked, and with which keys. Those authorise the side calls, and are held in memory only. */
export interface Caller {
  model: string;
  keys: Record<string, string>;
}

/** A model that may be asked right now. */
export interface Loaded {
  client: LlamaClient;
  /** llama-swap may have changed the request on its way. */
  behindSwap: boolean;
  facts(): Promise<ServerFacts | undefined>;
}

const isLlama = (kind: Deployment["kind"]): boolean => ["single", "router", "llama-swap"].includes(kind);
const maySwap = (kind: Deployment["kind"]): boolean => ["router", "llama-swap", "locked"].includes(kind);

export class SideCalls {
  readonly #pool: Agent;
  readonly #underWay = new Set<Caller>();
  readonly #calls = new Map<Promise<unknown>, string>();
  readonly #lastKnown = new LRUCache<string, ServerFacts>({ max: REMEMBERED_MODELS });
  #latest: { at: number; keys: string; deployment: Promise<Deployment> } | undefined;
  #slotsHiddenUntil = 0;
  /** Until a server has shown itself to be llama-server, it may turn out to be another. */
  isLlama: boolean;
  /** Such a server is asked nothing more. */
  isOtherServer: boolean;
  swapsModels: boolean;

  /** `gate` hears whether requests must wait for `enter` before they are forwarded. */
  constructor(
    readonly server: Server,
    kind: Deployment["kind"],
    readonly gate: (closed: boolean) => void,
  ) {
    this.#pool = connectionPool(server.url, { maxSockets: CONNECTIONS });
    // Only a server that we started has known flags.
    this.isLlama = isLlama(kind) || server.serverArgs !== undefined;
    this.isOtherServer = kind === "other" && !this.isLlama;
    this.swapsModels = maySwap(kind);
    gate(this.swapsModels);
  }

  /** Resolves once no call to another model is under way, which this request's swap would turn into a load. */
  async enter(caller: Caller): Promise<void> {
    this.#underWay.add(caller);
    if (this.swapsModels)
      await Promise.allSettled([...this.#calls].map(([call, model]) => model !== caller.model && call));
  }

  leave(caller: Caller): void {
    this.#underWay.delete(caller);
  }

  /** What was last learnt of a model that was swapped out before it could be asked again. */
  lastKnown({ model }: Caller): ServerFacts | undefined {
    return this.#lastKnown.get(model);
  }

  /** The server's slots, if it shows their outputs. One that does not is left alone for a while. */
  async slotsWithOutput(client: LlamaClient, model: string): Promise<Slot[] | undefined> {
    if (performance.now() < this.#slotsHiddenUntil) return undefined;
    const slots = await fetchSlots(client, model);
    if (slots.some(({ generated }) => generated !== undefined)) return slots;
    this.#slotsHiddenUntil = performance.now() + SLOTS_RETRY_MS;
    return undefined;
  }

  /** Runs `ask` if the caller's model is loaded and stays so. */
  async whileLoaded<T>(caller: Caller, ask: (model: Loaded) => Promise<T>): Promise<T | undefined> {
    const wanted = [...this.#underWay].map(({ model }) => model);
    const call = this.#find(caller, wanted).then((loaded) => loaded && ask(loaded));
    this.#calls.set(call, caller.model);
    return call.finally(() => this.#calls.delete(call));
  }

  async #find({ model, keys }: Caller, wanted: string[]): Promise<Loaded | undefined> {
    if (this.isOtherServer) return undefined;
    const { url, signal, serverArgs: args } = this.server;
    const client = new LlamaClient(url, { headers: keys, timeoutMs: TIMEOUT_MS, signal, pool: this.#pool });
    const deployment = await this.#deployment(client);
    if (deployment.kind === "locked" || this.isOtherServer) return undefined;
    if (deployment.kind === "llama-swap") return this.#behindSwap(client, model, wanted);
    const facts = async (): Promise<ServerFacts | undefined> => {
      if (deployment.kind === "single") return { props: deployment.props, args };
      if (deployment.kind !== "router") return args && { props: {}, args };
      const props = await client.props(model);
      return props && this.#remember(model, { props, args: (await routerArgs(client, model)) ?? args });
    };
    return { client, behindSwap: false, facts };
  }

  /** llama-swap loads whatever model a call names. So it must be ready, and no request may be waiting to replace it. */
  async #behindSwap(swap: LlamaClient, model: string, wanted: string[]): Promise<Loaded | undefined> {
    const [aliases, running] = await Promise.all([swapAliases(swap), swapModels(swap)]);
    const readyAs = (name: string) =>
      running.find(({ id, ready }) => ready && id === (aliases.get(name) ?? name));
    const own = readyAs(model);
    if (!own || !wanted.every(readyAs)) return undefined;
    const client = swap.swapped(own.id);
    const facts = async (): Promise<ServerFacts | undefined> => {
      const props = await client.props();
      return props && this.#remember(model, { props, args: own.args });
    };
    return { client, behindSwap: true, facts };
  }

  #remember(model: string, facts: ServerFacts): ServerFacts {
    this.#lastKnown.set(model, facts);
    return facts;
  }

  /** Asked anew for each exchange, since the server may have been restarted with another model. */
  async #deployment(client: LlamaClient): Promise<Deployment> {
    const [at, keys] = [performance.now(), JSON.stringify(client.options.headers)];
    if (!this.#latest || this.#latest.keys !== keys || at - this.#latest.at > FRESH_MS)
      this.#latest = { at, keys, deployment: detectDeployment(client) };
    const deployment = await this.#latest.deployment;
    this.isLlama ||= isLlama(deployment.kind);
    this.isOtherServer ||= deployment.kind === "other" && !this.isLlama;
    // A server that is down or refuses one client's key is still what it was.
    const telling = isLlama(deployment.kind) || this.isOtherServer;
    if (telling && maySwap(deployment.kind) !== this.swapsModels) {
      this.swapsModels = !this.swapsModels;
      this.gate(this.swapsModels);
    }
    return deployment;
  }
}
