// Forwards every request as it arrives, and hands a copy of each chat exchange to a listener.
import {
  type ClientRequest,
  createServer,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from "node:http";
import { MAX_BODY_BYTES } from "../apis/body.js";
import { dialectOfRoute } from "../apis/dialects.js";
import { displayUrl, flatHeaders, openRequest, ResponseCapture } from "../llama/http.js";
import { causeOf } from "../model/errors.js";
import type { Ending, Repair, WireExchange, WireMessage } from "../model/exchange.js";
import { type Rewriter, type Rewrites, rewriterFor, unstreamedBody } from "./rewriter.js";

/** These describe one connection, not the message. */
const HOP_HEADERS = [
  "connection",
  "expect",
  "host",
  "keep-alive",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "transfer-encoding",
  "upgrade",
];

export interface ExchangeListener {
  /** Resolves once the evidence is in, with the repair that it calls for. */
  ended(exchange: WireExchange): Promise<Repair | undefined>;
  /** The reply was too large to keep. It was forwarded all the same. */
  dropped(): void;
}

export interface ProxyOptions extends Rewrites {
  upstream: URL;
  /** Called with each whole chat request, or with nothing for one that is too large to keep. */
  begin(path: string, request?: WireMessage): ExchangeListener;
  /** Called with the path of each other POST. */
  passed(path: string): void;
}

function headersWithout(names: string[], { rawHeaders }: IncomingMessage): string[] {
  return rawHeaders.filter((_, index) => !names.includes(rawHeaders[index & ~1]?.toLowerCase() ?? ""));
}

/** One request on its way through. */
class Relay {
  readonly #startedAt = new Date().toISOString();
  readonly #clock = performance.now();
  readonly #path: string;
  readonly #isChat: boolean;
  #request: WireMessage | undefined;
  #listener: ExchangeListener | undefined;
  #capture: ResponseCapture | undefined;
  #upstream: ClientRequest | undefined;
  #rewriter: Rewriter | undefined;
  #unstreamed = false;
  #ended = false;

  constructor(
    readonly incoming: IncomingMessage,
    readonly outgoing: ServerResponse,
    readonly options: ProxyOptions,
  ) {
    // The query is left out of the recording, since it may hold a key.
    this.#path = (incoming.url ?? "/").replace(/\?.*/s, "");
    this.#isChat = dialectOfRoute(incoming.method ?? "", this.#path) !== undefined;
    outgoing.sendDate = false;
    outgoing.on("close", () => this.abandon("client-abort"));
    if (this.#isChat) this.#readChatRequest();
    else this.#pipeRequest();
    if (!this.#isChat && incoming.method === "POST") options.passed(this.#path);
  }

  /** Closing the upstream connection is what makes llama-server stop generating. */
  abandon(ending: Ending): void {
    this.#end(ending);
    this.#upstream?.destroy();
  }

  #readChatRequest(): void {
    const parts: Buffer[] = [];
    let size = 0;
    const onData = (chunk: Buffer): void => {
      parts.push(chunk);
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) return;
      this.incoming.off("data", onData).off("end", onEnd);
      this.options.begin(this.#path).dropped();
      this.#pipeRequest(Buffer.concat(parts));
    };
    const onEnd = (): void => {
      this.#request = { headers: flatHeaders(this.incoming), body: Buffer.concat(parts) };
      const replacement = this.options.unstream ? unstreamedBody(this.#request) : undefined;
      const body = replacement ?? this.#request.body;
      this.#unstreamed = replacement !== undefined;
      // A reply that may be rewritten must come uncompressed.
      const dropped = [
        "content-length",
        ...(replacement ? ["content-encoding"] : []),
        ...(replacement || this.options.repair ? ["accept-encoding"] : []),
      ];
      const headers = headersWithout([...HOP_HEADERS, ...dropped], this.incoming);
      this.#open([...headers, "Content-Length", String(body.length)]).end(body);
      this.#listener = this.options.begin(this.#path, this.#request);
    };
    this.incoming.on("data", onData).on("end", onEnd);
  }

  #pipeRequest(head?: Buffer): void {
    const headers = headersWithout(
      HOP_HEADERS.filter((name) => name !== "transfer-encoding"),
      this.incoming,
    );
    const upstream = this.#open(headers);
    if (head) upstream.write(head);
    this.incoming.pipe(upstream);
  }

  #open(headers: string[]): ClientRequest {
    const { upstream } = this.options;
    const { method, url = "/" } = this.incoming;
    this.#upstream = openRequest(upstream, url, {
      method,
      headers: ["Host", upstream.host, ...headers, "Connection", "close"],
    });
    return this.#upstream
      .on("response", (reply) => this.#forward(reply))
      .on("error", (error) => this.#fail(error));
  }

  #forward(reply: IncomingMessage): void {
    const { outgoing } = this;
    const request = reply.statusCode === 200 && this.#request;
    const rewriter = request
      ? rewriterFor(request, flatHeaders(reply), this.#unstreamed, this.options.repair)
      : undefined;
    const type = rewriter?.contentType ? ["Content-Type", rewriter.contentType] : [];
    const dropped = [
      ...HOP_HEADERS,
      ...(rewriter ? ["content-length"] : []),
      ...(type.length > 0 ? ["content-type"] : []),
    ];
    outgoing.writeHead(reply.statusCode ?? 502, reply.statusMessage, [
      ...headersWithout(dropped, reply),
      ...type,
    ]);
    outgoing.flushHeaders();
    this.#rewriter = rewriter;
    if (rewriter) reply.on("data", (chunk) => outgoing.write(rewriter.push(chunk)));
    else reply.pipe(outgoing);
    if (this.#listener) this.#capture = new ResponseCapture(reply, this.#clock);
    reply.on("error", (error) => this.#fail(error));
    reply.on("data", (chunk) => {
      this.#capture?.add(chunk);
      if ((this.#capture?.size ?? 0) <= MAX_BODY_BYTES) return;
      this.#listener?.dropped();
      this.#listener = this.#capture = undefined;
    });
    reply.on("end", async () => {
      const repair = this.#end("complete");
      if (rewriter) outgoing.end(await rewriter.end(() => repair));
    });
  }

  async #fail(error: Error): Promise<void> {
    if (this.#ended) return;
    this.#end("server-error", causeOf(error));
    const { outgoing } = this;
    // The client must see a broken reply as broken, but only after the bytes that did arrive.
    if (outgoing.headersSent) {
      const held = this.#unstreamed ? undefined : await this.#rewriter?.end(async () => undefined);
      outgoing.write(held ?? "", () => outgoing.destroy());
      return;
    }
    const message = `conform got no reply from ${displayUrl(this.options.upstream)}: ${causeOf(error)}`;
    outgoing.writeHead(502, { "content-type": "application/json" });
    outgoing.end(JSON.stringify({ error: { code: 502, message, type: "upstream_error" } }));
  }

  async #end(ending: Ending, error?: string): Promise<Repair | undefined> {
    if (this.#ended) return undefined;
    this.#ended = true;
    if (!this.#request) return undefined;
    return this.#listener?.ended({
      startedAt: this.#startedAt,
      method: "POST",
      path: this.#path,
      request: this.#request,
      response: this.#capture?.response() ?? null,
      ending,
      error,
      unstreamed: this.#unstreamed || undefined,
    });
  }
}

export interface Proxy {
  server: Server;
  /** Ends the exchanges under way as `interrupted`, and stops listening. */
  close(): void;
}

export function createProxy(options: () => ProxyOptions | undefined): Proxy {
  const relays = new Set<Relay>();
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 120_000 }, (incoming, outgoing) => {
    const ready = options();
    if (!ready) {
      outgoing.writeHead(503, { "content-type": "application/json" });
      outgoing.end(
        JSON.stringify({
          error: { code: 503, message: "The server is starting", type: "unavailable_error" },
        }),
      );
      return;
    }
    const relay = new Relay(incoming, outgoing, ready);
    relays.add(relay);
    outgoing.on("close", () => relays.delete(relay));
  });
  return {
    server,
    close() {
      for (const relay of relays) relay.abandon("interrupted");
      server.close();
      server.closeAllConnections();
    },
  };
}
