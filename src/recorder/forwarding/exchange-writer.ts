// Writes each exchange the moment it ends, and its evidence when the main thread has gathered that.
import { MAX_BODY_BYTES } from "../../apis/body.js";
import type { WireExchange } from "../../core/exchange.js";
import { withoutEchoedKeys } from "../../traffic/echoed-keys.js";
import type { ExchangeSink, StorableEvidence } from "../../traffic/recording/writer.js";
import { describeError } from "../../util/errors.js";
import type { WireMessage } from "../../util/wire.js";
import type { Verdict } from "../rewriting/edits.js";
import type { Delivery } from "./delivery.js";
import { freeCopiesOf } from "./large-bodies.js";
import type { Notice } from "./messages.js";

/** While this much waits for its evidence, new exchanges are recorded without, so that memory stays flat. */
const MAX_BACKLOG = 256;
const MAX_BACKLOG_BYTES = 48 * 2 ** 20;
const TOO_BUSY = "the recorder was too busy to gather evidence";
const TOO_LARGE = "the exchange was too large to keep";
/** Traffic goes on even if the main thread is stuck. */
const ADMISSION_MS = 2000;

export interface ExchangeListener {
  /** Where it is given, the request waits for it. */
  admitted?: Promise<void>;
  /** The reply has begun. */
  answered(): void;
  /** Resolves once the evidence is in. With `rewritten`, a call of `delivered` follows. */
  ended(exchange: WireExchange, rewritten: boolean): Promise<Verdict | undefined> | undefined;
  delivered?(delivery: Delivery): void;
  /** The reply was too large to keep. It was forwarded all the same. */
  dropped(): void;
}

interface Awaited {
  number: number;
  written: boolean;
  size: number;
  /** The evidence record also says what the client got, so it waits for both. */
  evidence?: StorableEvidence;
  delivery?: Delivery;
  verdict?: Verdict;
  resolve(verdict: Verdict | undefined): void;
}

export class ExchangeWriter {
  readonly #awaited = new Map<number, Awaited>();
  readonly #atGate = new Map<number, () => void>();
  #backlogBytes = 0;
  #nextTicket = 0;
  recorded = 0;

  constructor(
    readonly sink: ExchangeSink,
    private nextNumber: number,
    readonly notify: (notice: Notice) => void,
    readonly isGateClosed: () => boolean,
  ) {}

  /** What becomes of traffic that cannot be read. */
  get lack(): string {
    return this.sink.path === undefined ? "NOT adapted or repaired" : "NOT recorded";
  }

  /** An adapted request has already waited for the main thread, and its reply may depend on that too. */
  begin(path: string, request: WireMessage, isAdapted: boolean): ExchangeListener {
    const waits = this.isGateClosed();
    const isBusy = this.#awaited.size >= MAX_BACKLOG || this.#backlogBytes > MAX_BACKLOG_BYTES;
    if (isBusy && !waits && !isAdapted)
      return { answered: () => {}, dropped: () => {}, ended: (wire) => this.#keepBare(wire, TOO_BUSY) };
    const ticket = this.#nextTicket++;
    this.notify({ type: "began", ticket, at: Date.now(), path, request, waits });
    return {
      admitted: waits ? this.#admission(ticket) : undefined,
      answered: () => this.isGateClosed() && this.notify({ type: "answered", ticket }),
      ended: (wire, rewritten) => this.#keep(ticket, wire, rewritten),
      delivered: (delivery) => this.#complete(ticket, { delivery }),
      dropped: () => this.notify({ type: "dropped", ticket }),
    };
  }

  admit(ticket: number): void {
    this.#atGate.get(ticket)?.();
  }

  /** Leaves a record without the body, so that judging the file shows what it lacks. */
  keepOversized(wire: WireExchange): void {
    const message = `the body of #${this.nextNumber}, of over ${MAX_BODY_BYTES / 2 ** 20} MB, was forwarded but ${this.lack}`;
    this.#keepBare(wire, TOO_LARGE);
    this.notify({ type: "warning", message });
  }

  evidence(ticket: number, evidence: StorableEvidence, verdict?: Verdict): void {
    this.#awaited.get(ticket)?.resolve(verdict);
    this.#complete(ticket, { evidence, verdict });
  }

  #complete(ticket: number, arrived: Pick<Awaited, "evidence" | "delivery" | "verdict">): void {
    const awaited = this.#awaited.get(ticket);
    if (!awaited) return;
    const { evidence, delivery, verdict } = Object.assign(awaited, arrived);
    if (!evidence || !delivery) return;
    this.#awaited.delete(ticket);
    this.#backlogBytes -= awaited.size;
    const { repaired, ...delivered } = delivery;
    const repair = repaired ? evidence.repair : undefined;
    if (repaired && verdict?.changes)
      delivered.replyChanges = [...verdict.changes, ...(delivered.replyChanges ?? [])];
    if (awaited.written) this.#writeEvidence(awaited.number, { ...evidence, ...delivered, repair });
  }

  #admission(ticket: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.admit(ticket), ADMISSION_MS);
      this.#atGate.set(ticket, () => {
        clearTimeout(timer);
        this.#atGate.delete(ticket);
        resolve();
      });
    });
  }

  #keep(ticket: number, wire: WireExchange, rewritten: boolean): Promise<Verdict | undefined> {
    const number = this.nextNumber++;
    const written = this.#writeExchange(number, wire);
    const { request, response, ...rest } = wire;
    const size = request.body.length + (response?.body.length ?? 0);
    this.#backlogBytes += size;
    // Evidence needs no timing.
    const exchange = { ...rest, response: response && { ...response, chunks: [] } };
    this.notify({ type: "ended", ticket, number, exchange });
    const delivery = rewritten ? undefined : { repaired: false };
    return new Promise((resolve) => this.#awaited.set(ticket, { number, written, size, delivery, resolve }));
  }

  #keepBare(wire: WireExchange, rawMissing: string): undefined {
    const number = this.nextNumber++;
    if (this.#writeExchange(number, wire)) this.#writeEvidence(number, { rawMissing });
  }

  #writeExchange(number: number, wire: WireExchange): boolean {
    freeCopiesOf(wire.request.body);
    const written = this.#guarded(`#${number} was NOT recorded`, () =>
      this.sink.exchange(number, withoutEchoedKeys(wire)),
    );
    freeCopiesOf(wire.request.body);
    if (written) this.recorded++;
    return written;
  }

  #writeEvidence(number: number, evidence: StorableEvidence): void {
    this.#guarded(`#${number} was recorded without its evidence`, () => this.sink.evidence(number, evidence));
  }

  /** Whatever goes wrong with the disk, traffic goes on. */
  #guarded(outcome: string, write: () => void): boolean {
    try {
      write();
      return true;
    } catch (error) {
      this.notify({ type: "warning", message: `exchange ${outcome}: ${describeError(error)}` });
      return false;
    }
  }
}
