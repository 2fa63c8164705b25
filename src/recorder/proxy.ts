// Forwards every request as it arrives, and hands a copy of each chat exchange to a listener.
import {
  type ClientRequest,
  createServer,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from "node:http";
import { MAX_BODY_BYTES } from "../apis/body.js";
import { isChatRoute } from "../apis/chat.js";
import { displayUrl, flatHeaders, openRequest, ResponseCapture } from "../llama/http.js";
import { causeOf } from "../model/errors.js";
import type { Ending, WireExchange, WireMessage } from "../model/exchange.js";
import { restream, unstreamedBody } from "./unstream.js";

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
const BODY_HEADERS = ["content-length", "content-encoding", "accept-encoding"];

export interface ExchangeListener {
  ended(exchange: WireExchange): void;
  /** The reply was too large to keep. It was forwarded all the same. */
  dropped(): void;
}

export interface ProxyOptions {
  upstream: URL;
  unstream: boolean;
  /** Called with each whole chat request, or with nothing for one that is too large to keep. */
  begin(request?: WireMessage): ExchangeListener;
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
  #unstreamed = false;
  #ended = false;

  constructor(
    readonly incoming: IncomingMessage,
    readonly outgoing: ServerResponse,
    readonly options: ProxyOptions,
  ) {
    // The query is left out of the recording, since it may hold a key.
    this.#path = (incoming.url ?? "/").replace(/\?.*/s, "");
    this.#isChat = isChatRoute(incoming.method ?? "", this.#path);
    outgoing.sendDate = false;
    outgoing.on("close", () => this.abandon("client-abort"));
    if (this.#isChat) this.#readChatRequest();
    else this.#pipeRequest();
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
      this.options.begin().dropped();
      this.#pipeRequest(Buffer.concat(parts));
    };
    const onEnd = (): void => {
      this.#request = { headers: flatHeaders(this.incoming), body: Buffer.concat(parts) };
      const replacement = this.options.unstream ? unstreamedBody(this.#request) : undefined;
      const body = replacement ?? this.#request.body;
      this.#unstreamed = replacement !== undefined;
      const headers = headersWithout(
        [...HOP_HEADERS, ...(replacement ? BODY_HEADERS : ["content-length"])],
        this.incoming,
      );
      this.#open([...headers, "Content-Length", String(body.length)]).end(body);
      this.#listener = this.options.begin(this.#request);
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
    const restreams = this.#unstreamed && reply.statusCode === 200;
    if (!restreams) {
      outgoing.writeHead(reply.statusCode ?? 502, reply.statusMessage, headersWithout(HOP_HEADERS, reply));
      outgoing.flushHeaders();
      reply.pipe(outgoing);
    }
    if (this.#listener) this.#capture = new ResponseCapture(reply, this.#clock);
    reply.on("error", (error) => this.#fail(error));
    reply.on("data", (chunk) => {
      this.#capture?.add(chunk);
      if (restreams || (this.#capture?.size ?? 0) <= MAX_BODY_BYTES) return;
      this.#listener?.dropped();
      this.#listener = this.#capture = undefined;
    });
    reply.on("end", () => {
      if (restreams && this.#request && this.#capture) {
        const { contentType, body } = restream(this.#request, this.#capture.response());
        const headers = headersWithout([...HOP_HEADERS, ...BODY_HEADERS, "content-type"], reply);
        outgoing.writeHead(200, [...headers, "Content-Type", contentType]).end(body);
      }
      this.#end("complete");
    });
  }

  #fail(error: Error): void {
    if (this.#ended) return;
    this.#end("server-error", causeOf(error));
    const { outgoing } = this;
    // The client must see a broken reply as broken, but only after the bytes that did arrive.
    if (outgoing.headersSent) return void outgoing.socket?.destroySoon();
    const message = `conform got no reply from ${displayUrl(this.options.upstream)}: ${causeOf(error)}`;
    outgoing.writeHead(502, { "content-type": "application/json" });
    outgoing.end(JSON.stringify({ error: { code: 502, message, type: "upstream_error" } }));
  }

  #end(ending: Ending, error?: string): void {
    if (this.#ended) return;
    this.#ended = true;
    if (!this.#request) return;
    this.#listener?.ended({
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
