// Carries a model's reply to the client, and keeps a copy.
import type { IncomingMessage, ServerResponse } from "node:http";
import { MAX_BODY_BYTES } from "../../apis/body.js";
import { ResponseCapture } from "../../util/http.js";
import { NOTHING, type Rewriter, type Verdict } from "../rewriting/edits.js";

export interface PumpOptions {
  /** When the request began. */
  clock: number;
  rewriter?: Rewriter;
  /** The reply has all arrived. The client gets its last bytes only after this, so a kill cannot lose it. */
  completed(): Promise<Verdict | undefined> | undefined;
  writeHead(): void;
  /** With a rewriter: the client has had all that it will get of this reply. */
  delivered(body: Buffer): void;
  oversized(): void;
}

export class ReplyPump {
  capture: ResponseCapture | undefined;
  #rewriter: Rewriter | undefined;
  #batch: Buffer[] = [];
  /** What a rewriter has given the client, until that is reported. */
  #delivered: Buffer[] | undefined;
  #wrote = false;
  #done = false;
  /** The server is slowed to the speed at which the client reads. */
  #paced = true;
  /** What a rewriter held when it was given up, on its way out. */
  #releasing: Promise<void> | undefined;

  constructor(
    readonly reply: IncomingMessage,
    readonly outgoing: ServerResponse,
    readonly options: PumpOptions,
  ) {
    this.capture = new ResponseCapture(reply, options.clock);
    this.#rewriter = options.rewriter;
    this.#delivered = options.rewriter && [];
    const holdsHead = options.rewriter?.holdsHead;
    if (!holdsHead && !outgoing.headersSent) options.writeHead();
    // Events that arrive in one read leave in one write, within the same turn of the event loop.
    reply.on("data", (chunk) => this.#batch.push(chunk) === 1 && process.nextTick(() => this.#flush()));
    reply.on("end", () => this.#flush());
    // A reply that breaks off while it is paused would lose what it has buffered.
    reply.prependListener("error", () => {
      for (let chunk = reply.read(); chunk; chunk = reply.read()) this.#batch.push(chunk);
    });
    outgoing.on("drain", () => reply.resume());
    // The headers go out with the first bytes if those are here already.
    setImmediate(() => this.#wrote || this.#done || holdsHead || outgoing.flushHeaders());
  }

  /** Takes in what has arrived but not yet been passed on, before an exchange is ended early. */
  settle(): void {
    if (this.#batch.length > 0) this.#flush();
  }

  /** Reads on without waiting for the client. */
  unpace(): void {
    this.#paced = false;
    this.reply.resume();
  }

  /** Says what the client has had, once. */
  reportDelivery(): void {
    const parts = this.#delivered;
    this.#delivered = undefined;
    if (parts) this.options.delivered(Buffer.concat(parts));
  }

  /** The client must see a broken reply as broken, but only after the bytes that did arrive. */
  async breakOff(): Promise<void> {
    this.#done = true;
    await this.#releasing;
    // A reply that was to be turned into a stream is of no use in part.
    const held = this.#rewriter?.contentType ? undefined : await this.#rewriter?.end(async () => undefined);
    this.outgoing.write(this.#handOver(held ?? NOTHING), () => this.outgoing.destroy());
    this.reportDelivery();
  }

  /** Every byte for the client passes here. */
  #handOver(bytes: Buffer): Buffer {
    if (!this.outgoing.headersSent) this.options.writeHead();
    this.#delivered?.push(bytes);
    return bytes;
  }

  #flush(): void {
    if (this.#done || this.#releasing) return;
    const { reply, outgoing } = this;
    const arrived = Buffer.concat(this.#batch.splice(0));
    if (arrived.length > 0) this.capture?.add(arrived);
    const bytes = this.#rewriter?.push(arrived) ?? arrived;
    if (this.capture && this.capture.size > MAX_BODY_BYTES) this.#stopCapturing();
    if (reply.complete && reply.readableLength === 0 && !this.#releasing) {
      this.#finish(bytes);
      return;
    }
    if (bytes.length === 0) return;
    this.#wrote = true;
    if (!outgoing.write(this.#handOver(bytes)) && this.#paced) reply.pause();
  }

  #finish(last: Buffer): void {
    this.#done = true;
    const verdict = this.options.completed();
    const rewriter = this.#rewriter;
    if (!rewriter) {
      this.outgoing.end(this.#handOver(last));
      return;
    }
    if (last.length > 0) this.outgoing.write(this.#handOver(last));
    rewriter
      .end(async () => verdict)
      .then((rest) => {
        const bytes = rewriter.outcome.withheld ? undefined : this.#handOver(rest);
        this.reportDelivery();
        if (bytes) this.outgoing.end(bytes);
      });
  }

  #stopCapturing(): void {
    this.capture = this.#delivered = undefined;
    this.options.oversized();
    // A client that asked for a stream must still get one.
    if (!this.#rewriter || this.#rewriter.contentType) return;
    this.#releasing = this.#rewriter
      .end(async () => undefined)
      .then((held) => {
        this.#releasing = this.#rewriter = undefined;
        this.#batch.unshift(held);
        this.#flush();
      });
  }
}
