import { once, setMaxListeners } from "node:events";
import type { AddressInfo } from "node:net";
import { MAX_BODY_BYTES } from "../apis/body.js";
import { dialectOfExchange } from "../apis/dialects.js";
import type { Registry } from "../formats/registry.js";
import { Stops } from "../formats/scan/input.js";
import { displayUrl } from "../llama/http.js";
import { ConformError, causeOf } from "../model/errors.js";
import type { Exchange, Repair, WireExchange, WireMessage } from "../model/exchange.js";
import { type EvidenceSources, Gathering } from "./evidence.js";
import { createProxy, type ExchangeListener, type ProxyOptions } from "./proxy.js";
import { exchangeId, nextExchangeNumber } from "./recording/reader.js";
import { RecordingWriter } from "./recording/writer.js";
import { decideRepair } from "./repair/decide.js";

/** How long a stopping recorder waits for evidence that is still on its way. */
const DRAIN_MS = 2000;

export interface RecorderOptions {
  host: string;
  port: number;
  folder: string;
  unstream: boolean;
  /** Repair calls in these formats. */
  repair?: Registry;
  /** Called once an exchange and its evidence are written. */
  onExchange(exchange: Exchange, file: string): void;
  warn(message: string): void;
}

/** A proxy that records. It takes its port first, so that a port in use is found before a model has loaded. */
export class Recorder {
  readonly #proxy = createProxy(() => this.#forwarding);
  readonly #stopping = new AbortController();
  readonly #pending = new Set<Promise<unknown>>();
  #forwarding: ProxyOptions | undefined;
  #writer: RecordingWriter | undefined;
  #nextNumber = 1;
  readonly #otherApis = new Set<string>();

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
    const { folder, unstream, repair } = this.options;
    this.#nextNumber = await nextExchangeNumber(folder);
    const writer = new RecordingWriter(folder, displayUrl(server.url), this.#nextNumber);
    const sources = { ...server, signal: this.#stopping.signal };
    setMaxListeners(0, sources.signal);
    this.#writer = writer;
    this.#forwarding = {
      upstream: server.url,
      unstream,
      repair: repair && new Stops(repair.callOpeners),
      passed: (path) => this.#passed(path),
      begin: (path, request) => this.#begin(writer, sources, path, request),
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

  /** Someone whose agent speaks another API must not find out from an empty recording. */
  #passed(path: string): void {
    const api = /\/(?:messages|responses)$/.exec(path)?.[0];
    if (!api || this.#otherApis.has(api)) return;
    this.#otherApis.add(api);
    this.options.warn(`${path} is forwarded but NOT recorded: only chat completions are`);
  }

  #begin(
    writer: RecordingWriter,
    sources: EvidenceSources,
    path: string,
    request?: WireMessage,
  ): ExchangeListener {
    const gathering = request && new Gathering(sources, dialectOfExchange({ path }), request);
    return {
      dropped: () => {
        gathering?.cancel();
        this.options.warn(
          `an exchange of over ${MAX_BODY_BYTES / 2 ** 20} MB was forwarded but NOT recorded`,
        );
      },
      ended: async (exchange) => {
        if (!gathering) return undefined;
        const work = this.#keep(writer, exchange, gathering).finally(() => this.#pending.delete(work));
        this.#pending.add(work);
        return work;
      },
    };
  }

  /** Whatever goes wrong here, traffic goes on. */
  async #keep(
    writer: RecordingWriter,
    wire: WireExchange,
    gathering: Gathering,
  ): Promise<Repair | undefined> {
    const number = this.#nextNumber++;
    const guarded = async <T>(outcome: string, step: () => T | Promise<T>): Promise<T | undefined> => {
      try {
        return await step();
      } catch (error) {
        this.options.warn(`exchange #${number} ${outcome}: ${causeOf(error)}`);
        return undefined;
      }
    };
    const { repair, onExchange } = this.options;
    await guarded("was NOT recorded", () => writer.exchange(number, wire));
    const evidence = await guarded("has no prompt and no raw output", () => gathering.finish(wire));
    const exchange: Exchange = { ...wire, ...evidence, number, id: exchangeId(writer.path, number) };
    if (repair && wire.ending === "complete")
      exchange.repair = await guarded("could not be repaired", () => decideRepair(exchange, repair));
    await guarded("was recorded without its evidence", () => writer.evidence(number, exchange));
    await guarded("could not be judged", () => onExchange(exchange, writer.path));
    return exchange.repair;
  }
}
