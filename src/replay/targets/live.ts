import { setMaxListeners } from "node:events";
import { withStream } from "../../apis/chat.js";
import { DIALECTS, type Dialect } from "../../apis/dialects.js";
import { isBundled } from "../../cases/bundled.js";
import { llamaCppTraits } from "../../engines/llama-cpp/traits.js";
import { jsonBody, keyHeaders, LlamaClient } from "../../llama/client.js";
import { displayUrl, send, serverUrl } from "../../llama/http.js";
import { templateInProps } from "../../llama/props.js";
import { confirmedPrompt, type Rendering, renderAndCount } from "../../llama/rendering.js";
import { readVerbose } from "../../llama/verbose.js";
import { ConformError } from "../../model/errors.js";
import { asArray, asObject, asString, type JsonObject, stringifyJson } from "../../model/json.js";
import type { Attempt, Observation } from "../../model/observation.js";
import { DEFAULT_CONCURRENCY } from "../../model/options.js";
import { declaredTools } from "../../model/request.js";
import type { Subject } from "../../model/subject.js";
import { type Limit, limit } from "../limit.js";
import { BUSY, Patience } from "../live/patience.js";
import type { Target } from "../target.js";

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
  ...BUSY.map((status) => [status, "It stayed busy. Try again later, or with --concurrency 1"] as const),
]);

/** Sends the request to a real model, whole and streamed. */
export class LiveTarget implements Target {
  readonly label: string;
  readonly concurrent = true;
  readonly #client: LlamaClient;
  readonly #closing = new AbortController();
  readonly #patience = new Patience(this.#closing.signal);
  readonly #inTurn: Limit;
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
    this.label = label ?? displayUrl(url).replace(/^\w+:\/\//, "");
    this.#client = new LlamaClient(url, { headers: keyHeaders(key), timeoutMs, signal });
    this.#inTurn = limit(concurrency);
  }

  /** Hundreds of skipped parser cases would only bury the live suite. */
  covers({ live, file }: Subject): boolean {
    return live || !isBundled(file);
  }

  async open(): Promise<void> {
    await this.#client.reach();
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
        ...(await this.#inTurn(() => this.#ask(dialect, withStream(request, streamed)))),
        // As asked for, since a server may answer the other way.
        mode: streamed ? "streamed" : "whole",
        variant: run > 0 ? `run ${run + 1}` : undefined,
      })),
    );
    // For the other APIs, we can only imitate the chat request that the server renders.
    const imitated = subject.api !== "chat";
    // Queued behind the requests, since a router knows a model's template only once it has loaded it.
    const [outcomes, { template, rendering }] = await Promise.all([
      Promise.allSettled(asks.flat()),
      this.#inTurn(() => this.#rendering(dialect.toChat(request), imitated)),
    ]);
    const answered = outcomes.flatMap((outcome) => ("value" in outcome ? outcome.value : []));
    const counted = answered.find(({ promptTokens }) => promptTokens !== undefined)?.promptTokens;
    const prompt = imitated ? confirmedPrompt(rendering, counted) : rendering?.prompt;
    const attempts = answered.map((attempt) => ({ ...attempt, prompt }));
    const trouble = outcomes.find((outcome) => "reason" in outcome)?.reason;
    if (trouble && (attempts.length === 0 || !(trouble instanceof ConformError))) throw trouble;
    return {
      author: "model",
      parser: "server",
      engine: llamaCppTraits,
      live: true,
      template,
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

  /** Only llama-server shows its template and prompt. */
  async #rendering(
    request: JsonObject,
    counted: boolean,
  ): Promise<{ template?: string; rendering?: Rendering }> {
    const props = await this.#client.props(asString(request.model));
    if (!props) return {};
    const template = templateInProps(props, declaredTools(request).length > 0);
    if (counted) return { template, rendering: await renderAndCount(this.#client, request) };
    const prompt = await this.#client.prompt(request);
    return { template, rendering: prompt === undefined ? undefined : { prompt } };
  }

  async #ask({ path, headers, decodeReply }: Dialect, request: JsonObject): Promise<Attempt> {
    const { url, options } = this.#client;
    const server = displayUrl(url);
    const { address, key, timeoutMs = DEFAULT_TIMEOUT_MS } = this.options;
    // An address that ends in the route says where its API lies, which need not be under /v1.
    const route = /(?<!\/v1)\/chat\/completions\/?$/i.test(address) ? path.replace("/v1", "") : path;
    // The limit is on the whole reply, since a stream of keep-alive comments is never silent.
    let deadline: AbortSignal | undefined;
    const transfer = await this.#patience.send(() => {
      deadline = AbortSignal.timeout(timeoutMs);
      return send(url, route, {
        body: stringifyJson(request),
        headers: { ...options.headers, ...headers?.(key) },
        signal: AbortSignal.any([deadline, this.#closing.signal]),
      });
    });
    const late = deadline?.aborted && transfer.ending !== "complete";
    const { attempt, envelope } = decodeReply(
      late ? { ...transfer, ending: "client-abort" } : transfer,
      request,
    );
    // A slow model is no fault, and a server that died on an earlier case has not failed this one.
    if (attempt.aborted && late)
      throw new ConformError(`${server} gave no whole answer in ${timeoutMs / 1000} s. Raise --timeout`);
    if (transfer.error === "connection refused") throw new ConformError(`${server}: ${transfer.error}`);
    const { status = 0, message } = attempt.failure ?? {};
    const hint = SET_UP_HINTS.get(status);
    if (hint) throw new ConformError(`${server} answered ${status} (${message}). ${hint}`);
    return { ...attempt, raw: readVerbose(envelope, attempt.mode === "streamed").raw?.text };
  }
}
