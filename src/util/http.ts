// node:http in place of fetch, which gives up on a slow prefill and hides the bytes of a reply.

import {
  type ClientRequest,
  Agent as HttpAgent,
  request as httpRequest,
  type IncomingMessage,
  type RequestOptions,
} from "node:http";
import { Agent as HttpsAgent, request as httpsRequest } from "node:https";
import type { Socket } from "node:net";
import { ConformError, describeError, errorCode } from "./errors.js";
import { isObject, type JsonObject, stringifyJson, tryParseJson } from "./json.js";
import type { Ending, Transfer, WireResponse } from "./wire.js";

/** An address that ends in this route says where its API lies, which need not be under /v1. */
export const ROUTE_OUTSIDE_V1 = /(?<!\/v1)\/chat\/completions\/*$/i;

export function withoutRoute(server: URL): URL {
  const url = new URL(server);
  url.pathname = url.pathname.replace(/(?:\/v1)?(?:\/chat\/completions)?\/*$/i, "");
  return url;
}

/** Accepts a server's address as people write it: with or without its scheme, `/v1` or a last slash. */
export function serverUrl(address: string): URL {
  const text = address.includes("://") ? address : `http://${address}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new ConformError(`${address} is not an HTTP address`);
  // A server that has the route at its root has it under /v1 too, beside its other APIs.
  const isUnderPrefix = url.pathname.search(ROUTE_OUTSIDE_V1) > 0;
  return isUnderPrefix ? url : withoutRoute(url);
}

/** The address without any password in it. */
export const displayUrl = (url: URL): string => url.origin + url.pathname.replace(/\/$/, "");

/** An idle connection holds one of a server's few HTTP threads, so it is kept only for a moment. */
const IDLE_MS = 100;

/** Just under the time after which servers commonly close it. */
const LINGER_MS = 4000;

/** With `lingers`, a pool's only connection stays as long as the client's own would without us. */
export function connectionPool(server: URL, { maxSockets = Infinity, lingers = false }): HttpAgent {
  const Agent = server.protocol === "https:" ? HttpsAgent : HttpAgent;
  const pool = new Agent({ keepAlive: true, timeout: IDLE_MS, maxSockets });
  if (lingers)
    pool.on("free", (socket: Socket) => {
      const [active, idle] = [pool.sockets, pool.freeSockets].map((sockets) => Object.values(sockets).flat());
      if (active?.length === 0 && idle?.length === 1 && idle[0] === socket) socket.setTimeout(LINGER_MS);
    });
  return pool;
}

const wasClosed = (error: Error): boolean => ["ECONNRESET", "EPIPE"].includes(errorCode(error) ?? "");

/** The server closed a pooled connection just as it was taken, so the request must go again on a new one. */
export const wasStale = (request: ClientRequest, error: Error): boolean =>
  request.reusedSocket && wasClosed(error);

function locate({ pathname }: URL, path: string): string {
  if (!ROUTE_OUTSIDE_V1.test(pathname)) return pathname.replace(/\/$/, "") + path;
  return pathname.replace(ROUTE_OUTSIDE_V1, "") + path.replace(/^\/v1(?=\/)/, "");
}

export function openRequest(server: URL, path: string, options: RequestOptions): ClientRequest {
  const request = server.protocol === "https:" ? httpsRequest : httpRequest;
  const agent = options.agent ?? false;
  return request(server, { ...options, path: locate(server, path), agent });
}

export function flatHeaders({ headers }: IncomingMessage): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]));
}

/** Gathers a reply's bytes and their timing. */
export class ResponseCapture {
  readonly #parts: Buffer[] = [];
  readonly #chunks: WireResponse["chunks"] = [];
  size = 0;

  constructor(
    readonly message: IncomingMessage,
    readonly startedAt: number,
  ) {}

  add(chunk: Buffer): void {
    this.size += chunk.length;
    this.#parts.push(chunk);
    this.#chunks.push([Math.round((performance.now() - this.startedAt) * 10) / 10, chunk.length]);
  }

  response(): WireResponse {
    const status = this.message.statusCode ?? 0;
    return {
      status,
      headers: flatHeaders(this.message),
      body: Buffer.concat(this.#parts),
      chunks: this.#chunks,
    };
  }
}

export interface SendOptions {
  /** JSON to post. Without it, the request is a GET. */
  body?: string | Uint8Array;
  method?: "DELETE";
  headers?: Record<string, string>;
  /** The longest silence to wait through. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Only for requests that may be sent twice. Without it, the request has a connection of its own. */
  pool?: HttpAgent;
}

export interface SentTransfer extends Transfer {
  /** The system's code for `error`, such as `ECONNREFUSED`. */
  errorCode?: string;
}

/** Never rejects: a broken connection is a transfer that ended in `server-error`. */
export function send(server: URL, path: string, options: SendOptions = {}): Promise<SentTransfer> {
  const { body, method, headers, timeoutMs, signal, pool } = options;
  return new Promise((resolve) => {
    const startedAt = performance.now();
    let capture: ResponseCapture | undefined;
    const end = (ending: Ending, error?: unknown): void =>
      resolve({
        response: capture?.response() ?? null,
        ending,
        error: error ? describeError(error) : undefined,
        errorCode: errorCode(error),
      });
    const request = openRequest(server, path, {
      method: method ?? (body === undefined ? "GET" : "POST"),
      headers: body === undefined ? headers : { "content-type": "application/json", ...headers },
      timeout: timeoutMs ?? 0,
      signal,
      agent: pool,
    });
    request.on("timeout", () => request.destroy(new Error(`no answer for ${(timeoutMs ?? 0) / 1000} s`)));
    request.on("error", (error) => {
      // A request that waited in the pool gets a used connection without being marked so.
      if (pool && !capture && wasClosed(error)) resolve(send(server, path, { ...options, pool: undefined }));
      else end("server-error", error);
    });
    request.on("response", (message) => {
      capture = new ResponseCapture(message, startedAt);
      message.on("data", (chunk) => capture?.add(chunk));
      message.on("error", (error) => end("server-error", error));
      message.on("end", () => end("complete"));
    });
    request.end(body);
  });
}

const REACH_TIMEOUT_MS = 10_000;

export function keyHeaders(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

export function jsonBody({ response, ending }: Transfer): JsonObject | undefined {
  if (response?.status !== 200 || ending !== "complete") return undefined;
  const body = tryParseJson(new TextDecoder().decode(response.body));
  return isObject(body) ? body : undefined;
}

export type PostedBody = JsonObject | string | Uint8Array;

/** Calls to one server, all with the same keys and limits. */
export class HttpClient {
  constructor(
    readonly url: URL,
    readonly options: Omit<SendOptions, "body"> = {},
  ) {}

  get(path: string): Promise<Transfer> {
    return send(this.url, path, this.options);
  }

  /** A body that is already text or bytes goes out as it is. */
  post(path: string, body: PostedBody): Promise<Transfer> {
    return send(this.url, path, {
      ...this.options,
      body: typeof body === "string" || body instanceof Uint8Array ? body : stringifyJson(body),
    });
  }

  /** Throws unless something answers HTTP at the address. It avoids /health, at which some servers run their models. */
  async reach(): Promise<void> {
    const { response, error } = await send(this.url, "/v1/models", {
      ...this.options,
      timeoutMs: REACH_TIMEOUT_MS,
    });
    if (!response) throw new ConformError(`cannot reach the server at ${displayUrl(this.url)}: ${error}`);
  }
}
