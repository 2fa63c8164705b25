// One request on its way through. If it asks a model for a reply, a listener gets a copy of the exchange.
import type { Agent, ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { MAX_BODY_BYTES } from "../../apis/body.js";
import { dialectOfExchange, dialectOfRoute } from "../../apis/dialects.js";
import type { Repair, WireExchange } from "../../core/exchange.js";
import { describeError } from "../../util/errors.js";
import { displayUrl, flatHeaders, openRequest, ResponseCapture, wasStale } from "../../util/http.js";
import type { Ending, WireMessage, WireResponse } from "../../util/wire.js";
import { type Rewrites, rewriterFor, unstreamedBody } from "../rewriter.js";
import { addressHeaders, headersWithout } from "./headers.js";
import { ReplyPump } from "./reply-pump.js";
import { readConversationId, serverKeepsReply } from "./resumable.js";

export interface ExchangeListener {
  /** Where it is given, the request waits for it. */
  admitted?: Promise<void>;
  /** The reply has begun. */
  answered(): void;
  /** Resolves once the evidence is in, with the repair that it calls for. */
  ended(exchange: WireExchange): Promise<Repair | undefined> | undefined;
  /** The reply was too large to keep. It was forwarded all the same. */
  dropped(): void;
}

export interface RelayOptions extends Rewrites {
  upstream: URL;
  pool: Agent;
  begin(path: string, request: WireMessage): ExchangeListener;
  /** An exchange has ended whose request or reply was too large to keep. */
  oversized(exchange: WireExchange): void;
}

export function sendError(outgoing: ServerResponse, code: number, type: string, message: string): void {
  outgoing.writeHead(code, { "content-type": "application/json" });
  outgoing.end(JSON.stringify({ error: { code, message, type } }));
}

export class Relay {
  readonly #startedAt = Date.now();
  readonly #clock = performance.now();
  readonly #path: string;
  readonly #rewrites: Rewrites;
  #request: WireMessage | undefined;
  #listener: ExchangeListener | undefined;
  #pump: ReplyPump | undefined;
  #upstream: ClientRequest | undefined;
  #unstreamed = false;
  #ended = false;
  #paced = true;
  #reply: IncomingMessage | undefined;
  #oversized: WireExchange["oversized"];
  /** The client has told the server, on another connection, to stop this reply. */
  #stopped = false;
  #markEnded = (): void => {};
  readonly ended = new Promise<void>((resolve) => {
    this.#markEnded = resolve;
  });

  constructor(
    readonly incoming: IncomingMessage,
    readonly outgoing: ServerResponse,
    readonly options: RelayOptions,
  ) {
    // The query is left out of the recording, since it may hold a key.
    this.#path = (incoming.url ?? "/").replace(/\?.*/s, "");
    const dialect = dialectOfRoute(incoming.method ?? "", this.#path);
    this.#rewrites = dialect?.api === "chat" ? options : { unstream: false };
    outgoing.sendDate = false;
    outgoing.on("close", () => this.#clientLeft());
    if (dialect) this.#readRequest();
    else this.#pipeRequest();
  }

  /** Closing the upstream connection is what makes llama-server stop generating. */
  abandon(ending: Ending): void {
    this.#pump?.settle();
    this.#end(ending);
    if (!this.#pump?.reply.readableEnded) this.#upstream?.destroy();
  }

  get waitsForClient(): boolean {
    return this.#pump?.reply.isPaused() ?? false;
  }

  /** Reads the rest of the reply, however far behind the client is. */
  readToEnd(): Promise<void> {
    this.#paced = false;
    this.#pump?.unpace();
    return this.ended;
  }

  noteStop(conversationId: string): void {
    this.#stopped ||= readConversationId(this.incoming) === conversationId;
  }

  /** A reply that the server keeps for the client to resume is recorded to its end. */
  async #clientLeft(): Promise<void> {
    const mayBeKept = !this.#ended && this.#listener && this.#upstream && readConversationId(this.incoming);
    if (mayBeKept && (await serverKeepsReply(this.options.upstream, this.incoming))) this.readToEnd();
    else this.abandon("client-abort");
  }

  /** A server that is told to stop ends the reply in good order, and an older one does not stop at all. */
  #replyRanItsCourse(): boolean {
    const response = this.#pump?.capture?.response() ?? null;
    const { decodeReply } = dialectOfExchange({ path: this.#path });
    const { reply, failure } = decodeReply({ response, ending: "complete" }, {}).attempt;
    return Boolean(reply?.finishReason) || failure?.kind === "status" || failure?.kind === "stream";
  }

  #readRequest(): void {
    const parts: Buffer[] = [];
    let size = 0;
    const onData = (chunk: Buffer): void => {
      parts.push(chunk);
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) return;
      this.incoming.off("data", onData).off("end", onEnd);
      this.#oversized = "request";
      this.#request = { headers: flatHeaders(this.incoming), body: Buffer.alloc(0) };
      this.#pipeRequest(Buffer.concat(parts.splice(0)));
    };
    const onEnd = (): void => {
      const request = { headers: flatHeaders(this.incoming), body: Buffer.concat(parts.splice(0)) };
      this.#request = request;
      this.#listener = this.options.begin(this.#path, request);
      if (this.#listener.admitted) this.#listener.admitted.then(() => this.#ended || this.#send(request));
      else this.#send(request);
    };
    this.incoming.on("data", onData).on("end", onEnd);
  }

  #send(request: WireMessage): void {
    const replacement = this.#rewrites.unstream ? unstreamedBody(request) : undefined;
    const body = replacement ?? request.body;
    this.#unstreamed = replacement !== undefined;
    // A reply that may be rewritten must come uncompressed.
    const dropped = [
      ...["content-length", "transfer-encoding"],
      ...(replacement ? ["content-encoding"] : []),
      ...(replacement || this.#rewrites.repair ? ["accept-encoding"] : []),
    ];
    const headers = [...headersWithout(dropped, this.incoming), "Content-Length", String(body.length)];
    const pooled = this.#open(headers, this.options.pool);
    pooled.end(body).on("error", (error) => {
      if (this.#ended || this.#pump || !wasStale(pooled, error)) this.#fail(error);
      else
        this.#open(headers)
          .end(body)
          .on("error", (again) => this.#fail(again));
    });
  }

  #pipeRequest(head?: Buffer): void {
    const upstream = this.#open(headersWithout([], this.incoming)).on("error", (error) => this.#fail(error));
    if (head) upstream.write(head);
    this.incoming.pipe(upstream);
  }

  #open(headers: string[], agent?: Agent): ClientRequest {
    const { upstream } = this.options;
    const { method, url = "/" } = this.incoming;
    const connection = ["Connection", agent ? "keep-alive" : "close"];
    this.#upstream = openRequest(upstream, url, {
      method,
      headers: [...addressHeaders(upstream, this.incoming), ...headers, ...connection],
      agent,
    });
    return this.#upstream.on("response", (reply) => this.#forward(reply));
  }

  #forward(reply: IncomingMessage): void {
    const { outgoing } = this;
    this.#reply = reply;
    const mayRewrite = this.#listener && (this.#unstreamed || this.#rewrites.repair);
    const request = reply.statusCode === 200 && mayRewrite && this.#request;
    const rewriter = request
      ? rewriterFor(request, flatHeaders(reply), this.#unstreamed, this.#rewrites.repair)
      : undefined;
    const type = rewriter?.contentType ? ["Content-Type", rewriter.contentType] : [];
    const dropped = [
      "transfer-encoding",
      ...(rewriter ? ["content-length"] : []),
      ...(type.length > 0 ? ["content-type"] : []),
    ];
    reply.on("error", (error) => this.#fail(error));
    this.#listener?.answered();
    outgoing.writeHead(reply.statusCode ?? 502, reply.statusMessage, [
      ...headersWithout(dropped, reply),
      ...type,
    ]);
    if (!this.#listener) {
      outgoing.flushHeaders();
      reply.on("end", () => this.#end("complete")).pipe(outgoing);
      return;
    }
    this.#pump = new ReplyPump(reply, outgoing, {
      clock: this.#clock,
      rewriter,
      completed: () => this.#end(this.#stopped && !this.#replyRanItsCourse() ? "client-abort" : "complete"),
      oversized: () => {
        this.#listener?.dropped();
        this.#listener = undefined;
        this.#oversized = "response";
      },
    });
    if (!this.#paced) this.#pump.unpace();
  }

  #fail(error: Error): void {
    this.#pump?.settle();
    if (this.#ended) return;
    this.#end("server-error", describeError(error));
    const { outgoing } = this;
    const message = `conform got no reply from ${displayUrl(this.options.upstream)}: ${describeError(error)}`;
    if (this.#pump) this.#pump.breakOff();
    else if (outgoing.headersSent) outgoing.write("", () => outgoing.destroy());
    else sendError(outgoing, 502, "upstream_error", message);
  }

  #end(ending: Ending, error?: string): Promise<Repair | undefined> | undefined {
    if (this.#ended) return undefined;
    this.#ended = true;
    this.#markEnded();
    if (!this.#request) return undefined;
    const exchange = {
      startedAt: new Date(this.#startedAt).toISOString(),
      method: "POST",
      path: this.#path,
      request: this.#request,
      response: this.#pump?.capture?.response() ?? this.#bodilessResponse(),
      ending,
      error,
      unstreamed: this.#unstreamed || undefined,
      oversized: this.#oversized,
    };
    if (this.#oversized) this.options.oversized(exchange);
    return this.#listener?.ended(exchange);
  }

  #bodilessResponse(): WireResponse | null {
    return this.#reply ? new ResponseCapture(this.#reply, this.#clock).response() : null;
  }
}
