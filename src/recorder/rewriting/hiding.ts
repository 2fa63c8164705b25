// For --ask-raw: takes what the added fields brought out of a reply, so that the client gets the one that it asked for.

import { REPLY_SHAPES } from "../../apis/shapes.js";
import { parseAsWrittenWithinLimit } from "../../core/nesting.js";
import type { Api } from "../../core/request.js";
import type { RawOutputRequest, Refusal } from "../../engines/engine.js";
import { isObject, type JsonObject, stringifyJson } from "../../util/json.js";
import type { WireMessage } from "../../util/wire.js";
import { type Decide, NOTHING, type Rewriter, type RewriteSummary } from "./edits.js";
import { type Frame, FrameSplitter, rewriteFrame } from "./frames.js";

export interface AskedExchange {
  api: Api;
  asked: RawOutputRequest;
  /** Without the added fields. */
  request: JsonObject;
  /** Those of the reply. */
  headers: WireMessage["headers"];
}

export class HidingRewriter implements Rewriter {
  /** The added fields can begin a stream that would have been an error, so the status waits for the first event. */
  readonly holdsHead: boolean;
  /** Undefined for a reply that is not a stream. */
  readonly #splitter: FrameSplitter | undefined;
  readonly #parts: Buffer[] = [];
  #gaveBytes = false;
  #gaveEvent = false;
  #refusal: Refusal | undefined;

  constructor(
    readonly exchange: AskedExchange,
    readonly inner?: Rewriter,
  ) {
    const { frames } = REPLY_SHAPES[exchange.api];
    const headers = inner?.contentType ? { "content-type": inner.contentType } : exchange.headers;
    if (frames.isStream(headers)) this.#splitter = new FrameSplitter(frames);
    this.holdsHead = exchange.asked.findRefusal !== undefined;
  }

  get status(): number | undefined {
    return this.#refusal?.status;
  }

  get contentType(): string | undefined {
    return this.#refusal ? "application/json" : this.inner?.contentType;
  }

  get outcome(): RewriteSummary {
    return { ...this.inner?.outcome, askedRaw: true };
  }

  push(chunk: Buffer): Buffer {
    return this.#pass(this.inner?.push(chunk) ?? chunk);
  }

  async end(decide: Decide): Promise<Buffer> {
    const last = this.#pass((await this.inner?.end(decide)) ?? NOTHING);
    if (this.#refusal) return Buffer.from(stringifyJson(this.#refusal.body));
    if (this.#splitter) return Buffer.concat([last, Buffer.from(this.#splitter.partial, "latin1")]);
    return this.#hideInWhole(Buffer.concat(this.#parts));
  }

  #pass(bytes: Buffer): Buffer {
    if (!this.#splitter) this.#parts.push(bytes);
    const frames = this.#splitter?.push(bytes) ?? [];
    return Buffer.from(frames.map((frame) => this.#hideInFrame(frame)).join(""), "latin1");
  }

  #hideInFrame(frame: Frame): string {
    const { api, asked, request } = this.exchange;
    const isEvent = Object.keys(frame.event).length > 0;
    if (isEvent && !this.#gaveBytes) this.#refusal ??= asked.findRefusal?.(api, request, frame.event);
    if (this.#refusal) return "";
    const shown = isEvent ? asked.hide(api, request, frame.event, !this.#gaveEvent) : frame.event;
    if (!shown) return "";
    this.#gaveBytes = true;
    this.#gaveEvent ||= isEvent;
    return rewriteFrame(REPLY_SHAPES[api].frames, frame, [shown]);
  }

  #hideInWhole(body: Buffer): Buffer {
    const { api, asked, request } = this.exchange;
    const text = body.toString();
    const reply = parseAsWrittenWithinLimit(text);
    const shown = isObject(reply) && asked.hide(api, request, reply, true);
    return shown ? Buffer.from(stringifyJson(shown)) : body;
  }
}
