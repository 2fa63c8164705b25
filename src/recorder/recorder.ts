import { once, setMaxListeners } from "node:events";
import type { AddressInfo } from "node:net";
import { MAX_BODY_BYTES } from "../apis/body.js";
import { displayUrl } from "../llama/http.js";
import { ConformError, causeOf } from "../model/errors.js";
import type { Exchange, WireExchange, WireMessage } from "../model/exchange.js";
import { type EvidenceSources, Gathering } from "./evidence.js";
import { createProxy, type ExchangeListener, type ProxyOptions } from "./proxy.js";
import { exchangeId, nextExchangeNumber } from "./recording/reader.js";
import { RecordingWriter } from "./recording/writer.js";

/** How long a stopping recorder waits for evidence that is still on its way. */
const DRAIN_MS = 2000;

export interface RecorderOptions {
  host: string;
  port: number;
  folder: string;
  unstream: boolean;
  /** Called once an exchange and its evidence are written. */
  onExchange(exchange: Exchange, file: string): void;
  warn(message: string): void;
}

/** A proxy that records. It takes its port first, so that a port in use is found before a model has loaded. */
export class Recorder {
  readonly #proxy = createProxy(() => this.#forwarding);
  readonly #stopping = new AbortController();
  readonly #pending = new Set<Promise<void>>();
  #forwarding: ProxyOptions | undefined;
  #writer: RecordingWriter | undefined;
  #nextNumber = 1;

  constructor(readonly options: RecorderOptions) {}

  /** Returns the recorder's own address. */
  async listen(): Promise<string> {
    const { host, port } = this.options;
    await once(this.#proxy.server.listen(port, host), "listening").catch((error) => {
      throw new ConformError(
        `cannot listen on ${host}:${port}: ${causeOf(error)}. Choose another with --port or --host`,
      );
    });
    const bound = this.#proxy.server.address() as AddressInfo;
    return `http://${host.includes(":") ? `[${host}]` : host}:${bound.port}`;
  }

  /** Starts to forward and record. Returns the path of the file. */
  async record(server: Omit<EvidenceSources, "signal">): Promise<string> {
    const { folder, unstream } = this.options;
    this.#nextNumber = await nextExchangeNumber(folder);
    const writer = new RecordingWriter(folder, displayUrl(server.url), this.#nextNumber);
    const sources = { ...server, signal: this.#stopping.signal };
    setMaxListeners(0, sources.signal);
    this.#writer = writer;
    this.#forwarding = {
      upstream: server.url,
      unstream,
      begin: (request) => this.#begin(writer, sources, request),
    };
    return writer.path;
  }

  async close(): Promise<void> {
    this.#proxy.close();
    const timer = setTimeout(() => this.#stopping.abort(), DRAIN_MS);
    await Promise.all(this.#pending);
    clearTimeout(timer);
    this.#stopping.abort();
    this.#writer?.close();
  }

  #begin(writer: RecordingWriter, sources: EvidenceSources, request?: WireMessage): ExchangeListener {
    const gathering = request && new Gathering(sources, request);
    return {
      dropped: () => {
        gathering?.cancel();
        this.options.warn(
          `an exchange of over ${MAX_BODY_BYTES / 2 ** 20} MB was forwarded but NOT recorded`,
        );
      },
      ended: (exchange) => {
        if (!gathering) return;
        const work = this.#keep(writer, exchange, gathering).finally(() => this.#pending.delete(work));
        this.#pending.add(work);
      },
    };
  }

  /** Whatever goes wrong here, traffic goes on. */
  async #keep(writer: RecordingWriter, wire: WireExchange, gathering: Gathering): Promise<void> {
    const number = this.#nextNumber++;
    let step = "was NOT recorded";
    try {
      writer.exchange(number, wire);
      step = "was recorded without its prompt and raw output";
      const evidence = await gathering.finish(wire);
      writer.evidence(number, evidence);
      step = "was recorded, but could not be judged";
      this.options.onExchange(
        { ...wire, ...evidence, number, id: exchangeId(writer.path, number) },
        writer.path,
      );
    } catch (error) {
      gathering.cancel();
      this.options.warn(`exchange #${number} ${step}: ${causeOf(error)}`);
    }
  }
}
