import { setMaxListeners } from "node:events";
import pLimit, { type LimitFunction } from "p-limit";
import { withStream } from "../../apis/chat/request.js";
import { DIALECTS, type Dialect } from "../../apis/dialects.js";
import { isBundled } from "../../cases/bundled.js";
import type { Attempt, Observation } from "../../core/observation.js";
import { DEFAULT_CONCURRENCY } from "../../core/options.js";
import { declaredTools } from "../../core/request.js";
import type { Subject } from "../../core/subject.js";
import type { Engine, RenderedPrompt } from "../../engines/engine.js";
import { genericEngine } from "../../engines/generic.js";
import {
  chooseTraits,
  type Detection,
  detectEngine,
  ENGINES,
  readReplyEvidence,
} from "../../engines/registry.js";
import { ConformError } from "../../util/errors.js";
import {
  displayUrl,
  HttpClient,
  jsonBody,
  keyHeaders,
  ROUTE_OUTSIDE_V1,
  send,
  serverUrl,
} from "../../util/http.js";
import { asArray, asObject, asString, type JsonObject, stringifyJson } from "../../util/json.js";
import { withoutKey } from "../../util/plain-keys.js";
import type { Transfer } from "../../util/wire.js";
import type { Target } from "../target.js";
import { Backoff, BUSY } from "./backoff.js";

/** A gateway passes on the error of any engine. */
const lacksVision = ({ failure }: Attempt): boolean =>
  ENGINES.some((engine) => engine.lacksVision?.(failure));

/** A large model on a CPU is slow. */
const DEFAULT_TIMEOUT_MS = 600_000;

export interface LiveOptions {
  address: string;
  label?: string;
  model?: string;
  key?: string;
  /** The longest wait for one reply. */
  timeoutMs?: number;
  /** How often a request is sent, each time whole and streamed. */
  repeat?: number;
  /** How many requests may be under way. */
  concurrency?: number;
  /** False asks for whole replies only. */
  stream?: boolean;
  /** Ends the requests that are under way, as closing does. */
  signal?: AbortSignal;
}

const KEY_HINT = "Put its key in CONFORM_API_KEY";
/** Answers that say nothing about the case: the run is set up wrongly. */
const SET_UP_HINTS = new Map([
  [401, KEY_HINT],
  [402, "Check the account"],
  [403, KEY_HINT],
  [
    404,
    "Check --model and the address. If its API is not under /v1, give the whole URL of /chat/completions",
  ],
  ...BUSY.map(
    (status) =>
      [status, "It stayed busy, or is still loading. Try again later, or with --concurrency 1"] as const,
  ),
]);

export class RouteMissing extends ConformError {}

export interface LiveAnswer {
  attempt: Attempt;
  transfer: Transfer;
}

/** Sends the request to a real model, whole and streamed. */
export class LiveTarget implements Target {
  readonly label: string;
  readonly concurrent = true;
  readonly #client: HttpClient;
  readonly #closing = new AbortController();
  readonly #backoff = new Backoff(this.#closing.signal);
  readonly #inTurn: LimitFunction;
  #detection: Detection | undefined;
  /** The models that the server lists. */
  #listed: string[] = [];

  constructor(readonly options: LiveOptions) {
    const {
      address,
      label,
      key,
      timeoutMs = DEFAULT_TIMEOUT_MS,
      concurrency = DEFAULT_CONCURRENCY,
    } = options;
    const url = serverUrl(address);
    const { signal } = this.#closing;
    setMaxListeners(0, signal);
    options.signal?.addEventListener("abort", () => this.#closing.abort(options.signal?.reason), { signal });
    this.label = label ?? displayUrl(url).replace(/^\w+:\/\//, "");
    this.#client = new HttpClient(url, { headers: keyHeaders(key), timeoutMs, signal });
    this.#inTurn = pLimit(concurrency);
  }

  /** Hundreds of skipped parser cases would only bury the live suite. */
  covers({ live, file }: Subject): boolean {
    return live || !isBundled(file);
  }

  async open(): Promise<void> {
    await this.#client.reach();
    await this.#detect();
    if (this.options.model !== undefined) return;
    const models = jsonBody(await send(this.#client.url, "/v1/models", this.#client.options))?.data;
    this.#listed = asArray(models).map((model) => asString(asObject(model).id));
  }

  async observe(subject: Subject): Promise<Observation> {
    if (!subject.live) return { skipped: "It is not meant for a live model. Set live: true to send it." };
    const dialect = DIALECTS[subject.api];
    const request = { ...(subject.native ?? subject.request), model: this.#modelFor(subject) };
    const { repeat = 1, stream = true } = this.options;
    const asks = Array.from({ length: repeat }, (_, run) =>
      (stream ? [false, true] : [false]).map(async (streamed) => ({
        ...(await this.#inTurn(() => this.ask(dialect, withStream(request, streamed)))).attempt,
        // As asked for, since a server may answer the other way.
        mode: streamed ? "streamed" : "whole",
        variant: run > 0 ? `run ${run + 1}` : undefined,
      })),
    );
    // Queued behind the requests, since a router knows a model's template only once it has loaded it.
    const [outcomes, { engine, template, contextSize, rendered }] = await Promise.all([
      Promise.allSettled(asks.flat()),
      this.#inTurn(() => this.inspect(subject, request)),
    ]);
    const answered = outcomes.flatMap((outcome) => ("value" in outcome ? outcome.value : []));
    const prompt = rendered?.(answered.find(({ promptTokens }) => promptTokens !== undefined)?.promptTokens);
    const attempts = answered.map((attempt) => ({ ...attempt, prompt }));
    const trouble = outcomes.find((outcome) => "reason" in outcome)?.reason;
    // The live suite is for any server, and many have only the chat API.
    if (
      trouble instanceof RouteMissing &&
      attempts.length === 0 &&
      subject.api !== "chat" &&
      isBundled(subject.file)
    )
      return { skipped: `The server has no ${dialect.path}.`, lacksRoute: true };
    if (trouble && (attempts.length === 0 || !(trouble instanceof ConformError))) throw trouble;
    if (subject.client !== undefined && attempts.every(lacksVision))
      return { skipped: "The model takes no images. With a projector, the server's --mmproj lets it." };
    return {
      author: "model",
      parser: "server",
      engine: chooseTraits(engine, attempts),
      live: true,
      template,
      contextSize,
      attempts,
      unfinished: trouble?.message,
    };
  }

  async close(): Promise<void> {
    this.#closing.abort();
  }

  #modelFor({ request }: Subject): string | undefined {
    const named = this.options.model ?? (asString(request.model) || undefined);
    if (named !== undefined || this.#listed.length < 2) return named ?? this.#listed[0];
    throw new ConformError(
      `${displayUrl(this.#client.url)} has several models. Name one with --model: ${this.#listed.slice(0, 20).join(", ")}`,
    );
  }

  /** An engine may answer 404 to a request that it cannot render. */
  async #isRefusal({ failure }: Attempt): Promise<boolean> {
    return (
      failure?.status === 404 && (await this.#detect()).engine.traits.classifyError(failure).kind !== "set-up"
    );
  }

  /** Asks again only while the server has not been ready to tell. */
  async #detect(): Promise<Detection> {
    if (!this.#detection?.certain) this.#detection = await detectEngine(this.#client);
    return this.#detection;
  }

  /** Of a model that is loaded, from an engine that tells. */
  async fetchContextSize(model: string): Promise<number | undefined> {
    const { engine, certain } = await this.#detect();
    const facts = certain ? await engine.fetchFacts?.(this.#client, model) : undefined;
    return facts && engine.describe(facts, { withTools: true }).contextSize;
  }

  /** The template and the prompt, from an engine that shows them. */
  async inspect(
    subject: Subject,
    request: JsonObject,
  ): Promise<{ engine: Engine; template?: string; contextSize?: number; rendered?: RenderedPrompt }> {
    const { engine, certain } = await this.#detect();
    if (!certain) return { engine: genericEngine };
    const facts = await engine.fetchFacts?.(this.#client, asString(request.model));
    if (!facts) return { engine };
    const withTools = declaredTools(subject.request).length > 0;
    const { template, contextSize } = engine.describe(facts, { withTools });
    const rendered = await engine.renderPrompt?.(this.#client, subject.api, request);
    return { engine, template, contextSize, rendered };
  }

  /** Sends one request as it is. A fault of the set-up throws. */
  async ask({ api, path, headers, decodeReply }: Dialect, request: JsonObject): Promise<LiveAnswer> {
    const { url, options } = this.#client;
    const server = displayUrl(url);
    const { address, key, timeoutMs = DEFAULT_TIMEOUT_MS } = this.options;
    const route = ROUTE_OUTSIDE_V1.test(address) ? path.replace("/v1", "") : path;
    // The limit is on the whole reply, since a stream of keep-alive comments is never silent.
    let deadline: AbortSignal | undefined;
    const transfer = await this.#backoff.send(() => {
      deadline = AbortSignal.timeout(timeoutMs);
      return send(url, route, {
        body: stringifyJson(request),
        headers: { ...options.headers, ...headers?.(key) },
        signal: AbortSignal.any([deadline, this.#closing.signal]),
      });
    });
    this.options.signal?.throwIfAborted();
    const late = deadline?.aborted && transfer.ending !== "complete";
    const { attempt } = decodeReply(late ? { ...transfer, ending: "client-abort" } : transfer, request);
    if (attempt.failure) attempt.failure.message = withoutKey(attempt.failure.message, key);
    // A slow model is no fault, and a server that died on an earlier case has not failed this one.
    if (attempt.aborted && late)
      throw new ConformError(`${server} gave no whole answer in ${timeoutMs / 1000} s. Raise --timeout`);
    if (transfer.errorCode === "ECONNREFUSED") throw new ConformError(`${server}: ${transfer.error}`);
    const { status = 0, message } = attempt.failure ?? {};
    const hint = SET_UP_HINTS.get(status);
    if (hint && !(await this.#isRefusal(attempt)))
      throw new (status === 404 ? RouteMissing : ConformError)(
        `${server} answered ${status} (${message}). ${hint}`,
      );
    return { attempt: { ...attempt, raw: readReplyEvidence(api, transfer)?.raw?.text }, transfer };
  }
}
