// One request on its way through. If it asks a model for a reply, a listener gets a copy of the exchange.
import type { Agent, ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { MAX_BODY_BYTES } from "../../apis/body.js";
import { dialectOfRoute } from "../../apis/dialects.js";
import type { WireExchange } from "../../core/exchange.js";
import { ignore } from "../../core/options.js";
import type { Api } from "../../core/request.js";
import type { RawOutputRequest } from "../../engines/engine.js";
import { describeError } from "../../util/errors.js";
import { flatHeaders, openRequest, ResponseCapture, wasStale } from "../../util/http.js";
import { sendJson } from "../../util/serving.js";
import type { Ending, WireMessage, WireResponse } from "../../util/wire.js";
import type { Plan } from "../adapters/planner.js";
import { readAsFinished } from "../replies.js";
import { bodyAskingForRaw, rewriterFor, unstreamedBody } from "../rewriter.js";
import type { RepairSettings, Rewriter, Verdict } from "../rewriting/edits.js";
import { MAX_RETRIES } from "../rewriting/retrying.js";
import { describeDelivery } from "./delivery.js";
import type { ExchangeListener, ExchangeWriter } from "./exchange-writer.js";
import { addressHeaders, explainNoReply, headersWithout, pathOf, writeReplyHead } from "./headers.js";
import { freeCopiesOf, joinBody } from "./large-bodies.js";
import { ReplyPump } from "./reply-pump.js";
import { readConversationId, serverKeepsReply } from "./resumable.js";

export interface RelayOptions {
  upstream: URL;
  pool: Agent;
  unstream: boolean;
  repair?: RepairSettings;
  askRaw?: RawOutputRequest;
  retriesEmpty: boolean;
  /** With adapters: what the server is to get for this request. */
  plan?(path: string, request: WireMessage): Promise<Plan | undefined>;
  /** Gets a relay that has taken over the client of another. */
  adopt(relay: Relay): void;
  writer: ExchangeWriter;
}

interface Adapted {
  clientRequest: WireMessage;
  plan: Plan;
}

/** A request that takes the place of one whose reply the client did not get. */
interface FollowUp {
  clientRequest: WireMessage;
  plan?: Plan;
  /** How many empty replies came before it. */
  retries: number;
}

export function sendError(outgoing: ServerResponse, code: number, type: string, message: string): void {
  sendJson(outgoing, code, { error: { code, message, type } });
}

export class Relay {
  readonly #startedAt = Date.now();
  readonly #clock = performance.now();
  readonly #path: string;
  readonly #api: Api | undefined;
  readonly #retries: number;
  /** What the server gets, apart from --unstream and --ask-raw. */
  #request: WireMessage | undefined;
  #adapted: Adapted | undefined;
  #listener: ExchangeListener | undefined;
  #pump: ReplyPump | undefined;
  #upstream: ClientRequest | undefined;
  #unstreamed = false;
  #asked: RawOutputRequest | undefined;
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
    followUp?: FollowUp,
  ) {
    this.#retries = followUp?.retries ?? 0;
    // The query is left out of the recording, since it may hold a key.
    this.#path = pathOf(incoming);
    this.#api = dialectOfRoute(incoming.method ?? "", this.#path)?.api;
    outgoing.sendDate = false;
    outgoing.on("close", () => this.#clientLeft());
    if (followUp) this.#begin(followUp.clientRequest, followUp.plan);
    else if (this.#api) this.#readRequest();
    else this.#pipeRequest();
  }

  /** Closing the upstream connection is what makes llama-server stop generating. */
  abandon(ending: Ending): void {
    this.#pump?.settle();
    this.#end(ending);
    this.#pump?.reportDelivery();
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
    const response = this.#pump?.capture?.response();
    if (!response || !this.#api) return false;
    const { reply, failure } = readAsFinished(this.#api, response);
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
      const request = { headers: flatHeaders(this.incoming), body: joinBody(parts.splice(0)) };
      freeCopiesOf(request.body);
      const planned = this.options.plan?.(this.#path, request);
      if (planned) planned.then((plan) => this.#ended || this.#begin(request, plan));
      else this.#begin(request);
    };
    this.incoming.on("data", onData).on("end", onEnd);
  }

  #begin(clientRequest: WireMessage, plan?: Plan): void {
    const request = plan?.request ?? clientRequest;
    this.#request = request;
    this.#adapted = plan && { clientRequest, plan };
    const { writer, retriesEmpty } = this.options;
    this.#listener = writer.begin(this.#path, request, plan !== undefined || retriesEmpty);
    if (this.#listener.admitted) this.#listener.admitted.then(() => this.#ended || this.#send(request));
    else this.#send(request);
  }

  #send(request: WireMessage, mayAsk = true): void {
    const { askRaw, unstream } = this.options;
    const asking = mayAsk && askRaw && this.#api ? bodyAskingForRaw(request, this.#api, askRaw) : undefined;
    const whole = unstream && this.#api === "chat" ? unstreamedBody(request) : undefined;
    const body = asking ?? whole ?? request.body;
    this.#asked = asking && askRaw;
    this.#unstreamed = body === whole;
    const isChanged = body !== request.body || this.#adapted;
    // A reply that may be rewritten must come uncompressed.
    const dropped = [
      ...["content-length", "transfer-encoding"],
      ...(isChanged ? ["content-encoding"] : []),
      ...(isChanged || this.options.repair || this.options.retriesEmpty ? ["accept-encoding"] : []),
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
    // The added fields may be what the server refuses.
    if (this.#asked && this.#request && reply.statusCode === 400) {
      reply.on("error", ignore).resume();
      this.#send(this.#request, false);
      return;
    }
    this.#reply = reply;
    reply.on("error", (error) => this.#fail(error));
    this.#listener?.answered();
    // A stream was kept alive while an earlier reply was held, so it can no longer become an error.
    if (outgoing.headersSent && reply.statusCode !== 200) {
      reply.destroy(new Error(`it answered a repeated request with ${reply.statusCode}`));
      return;
    }
    if (!this.#listener) {
      writeReplyHead(reply, outgoing);
      outgoing.flushHeaders();
      reply.on("end", () => this.#end("complete")).pipe(outgoing);
      return;
    }
    const rewriter = this.#chooseRewriter(reply);
    this.#pump = new ReplyPump(reply, outgoing, {
      clock: this.#clock,
      rewriter,
      writeHead: () => writeReplyHead(reply, outgoing, rewriter),
      delivered: (body) => {
        this.#listener?.delivered?.(
          describeDelivery(reply, rewriter, body, this.options.repair !== undefined),
        );
        if (rewriter?.outcome.withheld) this.#askAgain(rewriter.outcome.withheld === "empty");
      },
      completed: () => this.#end(this.#stopped && !this.#replyRanItsCourse() ? "client-abort" : "complete"),
      oversized: () => {
        this.#listener?.dropped();
        this.#listener = undefined;
        this.#oversized = "response";
      },
    });
    if (!this.#paced) this.#pump.unpace();
  }

  #chooseRewriter(reply: IncomingMessage): Rewriter | undefined {
    if (!this.#request || !this.#api) return undefined;
    const { origins, renames, followUp } = this.#adapted?.plan ?? {};
    return rewriterFor(this.#request, flatHeaders(reply), this.#unstreamed, {
      api: this.#api,
      status: reply.statusCode ?? 0,
      repair: this.options.repair,
      origins,
      renames,
      mayRetry: this.options.retriesEmpty && this.#retries < MAX_RETRIES,
      mayAskAgain: followUp !== undefined,
      asked: this.#asked,
    });
  }

  #askAgain(wasEmpty: boolean): void {
    const { incoming, outgoing, options } = this;
    const { clientRequest = this.#request, plan } = this.#adapted ?? {};
    if (!clientRequest || outgoing.destroyed) return;
    const next = wasEmpty
      ? { plan, retries: this.#retries + 1 }
      : { plan: plan?.followUp, retries: this.#retries };
    options.adopt(new Relay(incoming, outgoing, options, { clientRequest, ...next }));
  }

  #fail(error: Error): void {
    this.#pump?.settle();
    if (this.#ended) return;
    this.#end("server-error", describeError(error));
    const { outgoing } = this;
    if (this.#pump) this.#pump.breakOff();
    else if (outgoing.headersSent) outgoing.write("", () => outgoing.destroy());
    else sendError(outgoing, 502, "upstream_error", explainNoReply(this.options.upstream, error));
  }

  #end(ending: Ending, error?: string): Promise<Verdict | undefined> | undefined {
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
      clientRequest: this.#adapted?.clientRequest,
      changes: this.#adapted?.plan.changes,
      oversized: this.#oversized,
    };
    if (this.#oversized) this.options.writer.keepOversized(exchange);
    return this.#listener?.ended(exchange, this.#pump?.options.rewriter !== undefined);
  }

  #bodilessResponse(): WireResponse | null {
    return this.#reply ? new ResponseCapture(this.#reply, this.#clock).response() : null;
  }
}
