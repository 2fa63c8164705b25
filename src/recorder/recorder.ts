import { setMaxListeners } from "node:events";
import { Worker } from "node:worker_threads";
import { dialectOfExchange } from "../apis/dialects.js";
import type { Registry } from "../formats/registry.js";
import { ConformError, causeOf } from "../model/errors.js";
import type { Exchange, WireMessage } from "../model/exchange.js";
import { Gathering } from "./evidence.js";
import type { Answer, ListenOptions, Notice, Order } from "./forwarding/messages.js";
import { Outbox } from "./forwarding/outbox.js";
import { storable } from "./recording/writer.js";
import { callOpenersOf } from "./repair/call-start.js";
import { decideRepair } from "./repair/decide.js";
import { SideCalls } from "./side-calls.js";
import type { Upstream } from "./upstream.js";

/** How long a stopping recorder waits for evidence that is still on its way. */
const DRAIN_MS = 2000;

type Began = Extract<Notice, { type: "began" }>;

export interface RecorderOptions extends ListenOptions {
  folder: string;
  unstream: boolean;
  /** Repair calls in these formats. */
  repair?: Registry;
  warn(message: string): void;
}

/**
 * A proxy that records. One thread forwards and writes, and this one gathers the evidence.
 * It takes its port first, so that a port in use is found before a model has loaded.
 */
export class Recorder {
  readonly #thread: Worker;
  readonly #outbox: Outbox<Order>;
  readonly #stopping = new AbortController();
  readonly #open = new Map<number, { request: WireMessage; gathering?: Gathering }>();
  readonly #pending = new Set<Promise<unknown>>();
  #onAnswer: (answer: Answer) => void = () => {};
  #upstream: Upstream | undefined;
  #gather: ((began: Began) => Gathering) | undefined;
  /** Resolves with the cause, if forwarding ends by itself. */
  readonly broke: Promise<string>;

  constructor(readonly options: RecorderOptions) {
    this.#thread = new Worker(new URL("./forwarding/thread.js", import.meta.url), {
      workerData: { host: options.host, port: options.port },
    });
    this.#outbox = new Outbox(this.#thread);
    this.broke = new Promise((resolve) =>
      this.#thread.on("error", (error) => resolve(`forwarding has stopped: ${causeOf(error)}`)),
    );
    this.#thread.on("message", (notices: Notice[]) => {
      for (const notice of notices) this.#hear(notice);
    });
  }

  /** Returns the recorder's own address. */
  async listen(): Promise<URL> {
    const { host } = this.options;
    const { port } = await this.#ask();
    return new URL(`http://${host.includes(":") ? `[${host}]` : host}:${port}`);
  }

  /** Starts to forward and record. Returns the path of the file. */
  async record(upstream: Upstream): Promise<string> {
    const { url, log, serverArgs, kind } = upstream;
    this.#upstream = upstream;
    const { folder, unstream, repair } = this.options;
    const { signal } = this.#stopping;
    setMaxListeners(0, signal);
    const calls = new SideCalls({ url, serverArgs, signal }, kind, (closed) =>
      this.#order({ type: "gate", closed }),
    );
    this.#gather = ({ at, path, request }) =>
      new Gathering({ calls, log, signal }, dialectOfExchange({ path }), request, at);

    const settings = { upstream: url.href, folder, unstream, callOpeners: repair && callOpenersOf(repair) };
    return (await this.#ask({ type: "record", settings })).file ?? "";
  }

  /** Returns how many exchanges were written, unless forwarding broke. */
  async close(): Promise<number | undefined> {
    const timer = setTimeout(() => this.#stopping.abort(), DRAIN_MS);
    try {
      await this.#ask({ type: "interrupt", serverDied: this.#upstream?.isDead() ?? false });
      await Promise.all(this.#pending);
      return (await this.#ask({ type: "close" })).recorded ?? 0;
    } catch {
      return undefined;
    } finally {
      clearTimeout(timer);
      this.#stopping.abort();
      await this.#thread.terminate();
    }
  }

  #order(order: Order): void {
    // With --repair, a client may be waiting for the evidence.
    this.#outbox.send(order, order.type !== "evidence" || this.options.repair !== undefined);
  }

  async #ask(order?: Order): Promise<Answer> {
    const answered = new Promise<Answer>((resolve) => {
      this.#onAnswer = resolve;
    });
    if (order) this.#order(order);
    const answer = await Promise.race([answered, this.broke]);
    const refusal = typeof answer === "string" ? answer : answer.refusal;
    if (refusal !== undefined) throw new ConformError(refusal);
    return answer as Answer;
  }

  #hear(notice: Notice): void {
    if (notice.type === "answer") this.#onAnswer(notice);
    else if (notice.type === "warning") this.options.warn(notice.message);
    else if (notice.type === "began") this.#begin(notice);
    else if (notice.type === "answered") this.#open.get(notice.ticket)?.gathering?.askAgain();
    else {
      const open = this.#open.get(notice.ticket);
      this.#open.delete(notice.ticket);
      if (notice.type !== "ended" || !open) {
        open?.gathering?.cancel();
        return;
      }
      const exchange = { ...notice.exchange, request: open.request, number: notice.number, id: "" };
      const work = this.#complete(notice.ticket, exchange, open.gathering).finally(() =>
        this.#pending.delete(work),
      );
      this.#pending.add(work);
    }
  }

  #begin(began: Began): void {
    const { ticket, path, request, waits } = began;
    let gathering: Gathering | undefined;
    try {
      gathering = this.#gather?.(began);
    } catch (error) {
      this.options.warn(`a request to ${path} will be recorded without evidence: ${causeOf(error)}`);
    }
    this.#open.set(ticket, { request, gathering });
    if (waits) Promise.resolve(gathering?.admissible).then(() => this.#order({ type: "admit", ticket }));
  }

  /** Whatever goes wrong here, the exchange gets its evidence record. */
  async #complete(ticket: number, exchange: Exchange, gathering?: Gathering): Promise<void> {
    const { repair, warn } = this.options;
    let evidence = storable({ rawMissing: "gathering the evidence failed" });
    try {
      const gathered = await gathering?.finish(exchange);
      if (gathered) evidence = storable(gathered);
      if (repair && exchange.ending === "complete" && gathering?.dialect.api === "chat")
        evidence.repair = decideRepair({ ...exchange, ...gathered }, repair);
    } catch (error) {
      gathering?.cancel();
      warn(`exchange #${exchange.number} was recorded, but working on it failed: ${causeOf(error)}`);
    }
    this.#order({ type: "evidence", ticket, evidence });
  }
}
