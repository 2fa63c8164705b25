import { setMaxListeners } from "node:events";
import { Worker } from "node:worker_threads";
import { dialectOfExchange } from "../apis/dialects.js";
import type { Exchange, SideEvidence } from "../core/exchange.js";
import type { Api } from "../core/request.js";
import type { EvidenceCollector, EvidenceSource } from "../engines/engine.js";
import { readReplyEvidence } from "../engines/registry.js";
import type { Format } from "../formats/format.js";
import type { Registry } from "../formats/registry.js";
import { readServerFacts } from "../traffic/recording/reader.js";
import { storable } from "../traffic/recording/writer.js";
import { ConformError, describeError } from "../util/errors.js";
import { bracketed } from "../util/host-check.js";
import type { Transfer, WireMessage } from "../util/wire.js";
import type { AdapterSettings } from "./adapters/adapt.js";
import { Planner } from "./adapters/planner.js";
import { describeRestoredNames } from "./adapters/rename-parameters.js";
import { freeCopiesOf } from "./forwarding/large-bodies.js";
import type { Answer, ListenOptions, Notice, Order } from "./forwarding/messages.js";
import { Outbox } from "./forwarding/outbox.js";
import type { PassedExchange } from "./forwarding/sinks.js";
import { listCallOpeners } from "./repair/call-start.js";
import { decideForExchange } from "./repair/decide.js";
import type { Verdict } from "./rewriting/edits.js";
import type { Upstream } from "./upstream.js";

/** How long a stopping recorder waits for evidence that is still on its way. */
const DRAIN_MS = 2000;

type Began = Extract<Notice, { type: "began" }>;

export interface RecorderOptions extends ListenOptions {
  /** Without one, nothing is written. */
  folder?: string;
  maxBytes?: number;
  onExchange?(exchange: Exchange): void;
  unstream: boolean;
  askRaw: boolean;
  /** Repair calls in these formats. */
  repair?: Registry;
  /** For repair, where the server does not show the format. */
  modelFormat?: Format;
  adapt?: AdapterSettings;
  /** The recording carries these, so that it can be read without their module. */
  declaredFormats?: object[];
  warn(message: string): void;
}

/** A gateway tells nothing of itself, but may pass on a reply that carries its own raw output. */
function withReplyEvidence(collected: SideEvidence, api: Api, transfer: Transfer): SideEvidence {
  const shown = collected.raw || collected.server ? undefined : readReplyEvidence(api, transfer);
  if (!shown) return collected;
  return { ...collected, ...shown, rawMissing: shown.raw ? undefined : collected.rawMissing };
}

function toExchange({ server, ...passed }: PassedExchange): Exchange {
  return { ...passed, server: server && readServerFacts(server), id: `#${passed.number}` };
}

/**
 * A proxy that records. One thread forwards and writes, and this one gathers the evidence.
 * It takes its port first, so that a port in use is found before a model has loaded.
 */
export class Recorder {
  readonly #thread: Worker;
  readonly #outbox: Outbox<Order>;
  readonly #stopping = new AbortController();
  readonly #open = new Map<number, { request: WireMessage; collector?: EvidenceCollector }>();
  readonly #pending = new Set<Promise<unknown>>();
  #onAnswer: (answer: Answer) => void = () => {};
  #upstream: Upstream | undefined;
  #collect: EvidenceSource | undefined;
  #planner: Planner | undefined;
  /** Resolves with the cause, if forwarding ends by itself. */
  readonly broke: Promise<string>;

  constructor(readonly options: RecorderOptions) {
    const { host, port, allowedHosts } = options;
    this.#thread = new Worker(new URL("./forwarding/thread.js", import.meta.url), {
      workerData: { host, port, allowedHosts },
    });
    this.#outbox = new Outbox(this.#thread);
    this.broke = new Promise((resolve) =>
      this.#thread.on("error", (error) => resolve(`forwarding has stopped: ${describeError(error)}`)),
    );
    this.#thread.on("message", (notices: Notice[]) => {
      for (const notice of notices) this.#hear(notice);
    });
  }

  /** Returns the recorder's own address. */
  async listen(): Promise<URL> {
    const { host } = this.options;
    const { port } = await this.#ask();
    return new URL(`http://${bracketed(host)}:${port}`);
  }

  /** Starts to forward and record. Returns the path of the file, if there is one. */
  async record(upstream: Upstream): Promise<string> {
    this.#upstream = upstream;
    const { folder, maxBytes, onExchange, unstream, repair, adapt, warn } = this.options;
    const { signal } = this.#stopping;
    setMaxListeners(0, signal);
    this.#collect = upstream.openEvidence(signal, (closed) => this.#order({ type: "gate", closed }));
    this.#planner = adapt && new Planner(adapt, { url: upstream.url, collect: this.#collect, signal }, warn);

    const settings = {
      upstream: upstream.url.href,
      folder,
      maxBytes,
      passesExchanges: onExchange !== undefined,
      retriesEmpty: adapt?.adapters.includes("retry-empty") ?? false,
      unstream,
      repair: repair && { openers: listCallOpeners(repair), expectsRawOutput: upstream.coverage.complete },
      askRawOf: this.options.askRaw ? upstream.engine.traits.id : undefined,
      adapts: adapt !== undefined,
      declaredFormats: this.options.declaredFormats,
    };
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
    // With --repair or an adapter, a client may be waiting for the evidence.
    const { repair, adapt } = this.options;
    this.#outbox.send(order, order.type !== "evidence" || Boolean(repair || adapt));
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
    else if (notice.type === "passed") this.options.onExchange?.(toExchange(notice.exchange));
    else if (notice.type === "plan") this.#plan(notice);
    else if (notice.type === "began") this.#begin(notice);
    else if (notice.type === "answered") this.#open.get(notice.ticket)?.collector?.onAnswer?.();
    else {
      const open = this.#open.get(notice.ticket);
      this.#open.delete(notice.ticket);
      if (notice.type !== "ended" || !open) {
        open?.collector?.cancel?.();
        return;
      }
      const exchange = { ...notice.exchange, request: open.request, number: notice.number, id: "" };
      const work = this.#complete(notice.ticket, exchange, open.collector).finally(() =>
        this.#pending.delete(work),
      );
      this.#pending.add(work);
    }
  }

  #begin({ ticket, at, path, request, waits }: Began): void {
    let collector: EvidenceCollector | undefined;
    try {
      collector = this.#collect?.(dialectOfExchange({ path }).api, request, at);
    } catch (error) {
      this.options.warn(`a request to ${path} will be recorded without evidence: ${describeError(error)}`);
    }
    this.#open.set(ticket, { request, collector });
    if (waits) Promise.resolve(collector?.admissible).then(() => this.#order({ type: "admit", ticket }));
  }

  /** A request that cannot be adapted goes as it came. */
  async #plan({ id, path, request }: Extract<Notice, { type: "plan" }>): Promise<void> {
    const plan = await this.#planner?.plan(path, request).catch((error) => {
      this.options.warn(`a request to ${path} was NOT adapted: ${describeError(error)}`);
      return undefined;
    });
    freeCopiesOf(request.body);
    this.#order({ type: "plan", id, plan });
  }

  /** Whatever goes wrong here, the exchange gets its evidence record. */
  async #complete(ticket: number, exchange: Exchange, collector?: EvidenceCollector): Promise<void> {
    const { repair, modelFormat, warn } = this.options;
    let evidence = storable({ rawMissing: "gathering the evidence failed" });
    const verdict: Verdict = {};
    freeCopiesOf(exchange.request.body);
    try {
      // The client may send its next request before the evidence is in.
      verdict.askAgain = this.#planner?.hearReply(exchange);
      const { api } = dialectOfExchange(exchange);
      const collected = await collector?.finish(exchange);
      const gathered = collected && withReplyEvidence(collected, api, exchange);
      if (gathered) evidence = storable(gathered);
      const decision =
        repair && gathered && decideForExchange({ ...exchange, ...gathered }, repair, modelFormat);
      if (decision) {
        evidence.repair = decision.repair;
        verdict.repaired = decision.reply;
        verdict.askAgain = this.#planner?.hearReply(exchange, decision.reply);
      }
      const named = this.#planner?.restoreNames(exchange, verdict.repaired);
      if (named) Object.assign(verdict, { repaired: named, changes: [describeRestoredNames({})] });
    } catch (error) {
      collector?.cancel?.();
      warn(`exchange #${exchange.number} was recorded, but working on it failed: ${describeError(error)}`);
    }
    this.#order({ type: "evidence", ticket, evidence, verdict });
  }
}
