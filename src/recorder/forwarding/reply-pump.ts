// Carries a model's reply to the client, and keeps a copy.
import type { IncomingMessage, ServerResponse } from "node:http";
import { MAX_BODY_BYTES } from "../../apis/body.js";
import type { Repair } from "../../core/exchange.js";
import { ResponseCapture } from "../../util/http.js";
import type { Rewriter } from "../rewriter.js";

export interface PumpOptions {
  /** When the request began. */
  clock: number;
  rewriter?: Rewriter;
  /** The reply has all arrived. The client gets its last bytes only after this, so a kill cannot lose it. */
  completed(): Promise<Repair | undefined> | undefined;
  oversized(): void;
}

export class ReplyPump {
  capture: ResponseCapture | undefined;
  #rewriter: Rewriter | undefined;
  #batch: Buffer[] = [];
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
    // Events that arrive in one read leave in one write, within the same turn of the event loop.
    reply.on("data", (chunk) => this.#batch.push(chunk) === 1 && process.nextTick(() => this.#flush()));
    reply.on("end", () => this.#flush());
    // A reply that breaks off while it is paused would lose what it has buffered.
    reply.prependListener("error", () => {
      for (let chunk = reply.read(); chunk; chunk = reply.read()) this.#batch.push(chunk);
    });
    outgoing.on("drain", () => reply.resume());
    // The headers go out with the first bytes if those are here already.
    setImmediate(() => this.#wrote || this.#done || outgoing.flushHeaders());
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

  /** The client must see a broken reply as broken, but only after the bytes that did arrive. */
  async breakOff(): Promise<void> {
    this.#done = true;
    await this.#releasing;
    // A reply that was to be turned into a stream is of no use in part.
    const held = this.#rewriter?.contentType ? undefined : await this.#rewriter?.end(async () => undefined);
    this.outgoing.write(held ?? "", () => this.outgoing.destroy());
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
    if (!outgoing.write(bytes) && this.#paced) reply.pause();
  }

  #finish(last: Buffer): void {
    this.#done = true;
    const repair = this.options.completed();
    if (!this.#rewriter) {
      this.outgoing.end(last);
      return;
    }
    this.outgoing.write(last);
    this.#rewriter.end(async () => repair).then((rest) => this.outgoing.end(rest));
  }

  #stopCapturing(): void {
    this.capture = undefined;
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
