// The doctor's requests to a live server. Each names the one model, is paid for, and leaves nothing behind.
import { withStream } from "../../../apis/chat/request.js";
import { DIALECTS } from "../../../apis/dialects.js";
import type { ServerError } from "../../../core/engine-traits.js";
import type { Attempt, Observed } from "../../../core/observation.js";
import type { Api } from "../../../core/request.js";
import type { Subject } from "../../../core/subject.js";
import type { Engine } from "../../../engines/engine.js";
import { chooseTraits, readReplyEvidence } from "../../../engines/registry.js";
import type { ChosenServer } from "../../../engines/running.js";
import { withSampling, withTokenLimit } from "../../../puppet/cue.js";
import type { LiveAnswer, LiveTarget } from "../../../replay/targets/live.js";
import { ConformError } from "../../../util/errors.js";
import { displayUrl } from "../../../util/http.js";
import { type JsonObject, stringifyJson } from "../../../util/json.js";
import type { Allowance } from "./allowance.js";
import { readListedTokens } from "./listed-tokens.js";

/** Enough for a thought and a call. */
const REPLY_TOKENS = 2048;
/** The Responses API has a least limit. */
const fewestTokens = (api: Api): number => (api === "responses" ? 16 : 1);

function withLimit(api: Api, request: JsonObject, tokens: number): JsonObject {
  return request.max_completion_tokens === undefined
    ? withTokenLimit(request, tokens, api)
    : { ...request, max_tokens: undefined, max_completion_tokens: tokens };
}

export class Guest {
  #greeting: Promise<Attempt> | undefined;
  /** It has refused a request only for asking for the raw output. */
  readonly #hidesOutput = new Set<string>();

  constructor(
    readonly live: LiveTarget,
    readonly running: ChosenServer,
    readonly onStep: (text: string) => void,
  ) {}

  get engine(): Engine {
    return this.running.server.engine;
  }

  /** No agent can be blamed, and nothing can be learnt, where the plainest of requests fails. */
  greet(): Promise<Attempt> {
    this.#greeting ??= this.sendPlain("Hi").then((attempt) => {
      if (!attempt.failure) return attempt;
      const { server, model } = this.running;
      const behind = server.role === "gateway" ? ", and that the server behind it runs" : "";
      throw new ConformError(
        `${displayUrl(server.url)} fails on a plain greeting to ${model.id}. It says: ${attempt.failure.message}\nCheck that this model is loaded there${behind}. Then run this again`,
      );
    });
    return this.#greeting;
  }

  /** Asked anew, since a model that another client had loaded may have been loaded again for the greeting. */
  async fetchContextSize(): Promise<number | undefined> {
    const { model } = this.running;
    return (await this.live.fetchContextSize(model.id)) ?? model.contextSize;
  }

  /** The caller pays. */
  async sendPlain(text: string): Promise<Attempt> {
    const messages = [{ role: "user", content: text }];
    const request = this.#prepare("chat", withLimit("chat", { messages }, 1), false);
    return this.#withoutCutFailure((await this.live.ask(DIALECTS.chat, request)).attempt);
  }

  /** Whether the server takes the request, and how long its prompt is. */
  async sendOnly(api: Api, request: JsonObject, allowance: Allowance): Promise<Attempt> {
    const limited = this.#prepare(api, withLimit(api, request, fewestTokens(api)), false);
    // Some engines show their prompt only in a reply.
    const asking = this.engine.renderPrompt ? undefined : this.engine.rawOutputRequest?.ask(api, limited);
    const { attempt, transfer } = await this.#sendAsking(api, limited, asking, allowance);
    const prompt = readReplyEvidence(api, transfer)?.prompt;
    return this.#withoutCutFailure({ ...attempt, raw: undefined, prompt });
  }

  /** Has the model answer, with its raw output where the server lists its tokens. */
  async generate(api: Api, request: JsonObject, isStreamed: boolean, allowance: Allowance): Promise<Attempt> {
    const steady = withSampling(withLimit(api, request, REPLY_TOKENS), { temperature: 0 }, api);
    const plain = this.#prepare(api, steady, isStreamed);
    const { rawOutputRequest } = this.engine;
    const listing = api === "chat" && !isStreamed ? { ...plain, logprobs: true } : undefined;
    const asking = rawOutputRequest ? rawOutputRequest.ask(api, plain) : listing;
    const { attempt, transfer } = await this.#sendAsking(api, plain, asking, allowance);
    const raw = attempt.raw ?? (rawOutputRequest ? undefined : readListedTokens(transfer, attempt));
    // As asked for, since a server may answer the other way.
    return { ...attempt, raw, mode: isStreamed ? "streamed" : "whole" };
  }

  /** The attempts, with the template and the prompt where the server shows them. */
  async describe(subject: Subject, attempts: Attempt[]): Promise<Observed> {
    const request = this.#prepare(subject.api, subject.native ?? subject.request, false);
    const { engine, template, contextSize, rendered } = await this.live.inspect(subject, request);
    const prompt = rendered?.(attempts.find(({ promptTokens }) => promptTokens !== undefined)?.promptTokens);
    return {
      author: "model",
      parser: "server",
      engine: chooseTraits(engine, attempts),
      template,
      contextSize,
      attempts: attempts.map((attempt) => ({ ...attempt, prompt: prompt ?? attempt.prompt })),
    };
  }

  classify(attempt: Attempt): ServerError | undefined {
    return attempt.failure && chooseTraits(this.engine, [attempt]).classifyError(attempt.failure);
  }

  /** `keep_alive` could unload the model, and `store` leaves the reply on the server. */
  #prepare(api: Api, { keep_alive, ...request }: JsonObject, isStreamed: boolean): JsonObject {
    const store = api === "responses" || request.store !== undefined ? { store: false } : {};
    return withStream({ ...request, ...store, model: this.running.model.id }, isStreamed);
  }

  /** An output that our own limit has cut need not parse. */
  #withoutCutFailure(attempt: Attempt): Attempt {
    return this.classify(attempt)?.kind === "output-parse" ? { ...attempt, failure: undefined } : attempt;
  }

  /** A failure counts only on the request as the agent would send it. */
  async #sendAsking(
    api: Api,
    plain: JsonObject,
    asking: JsonObject | undefined,
    allowance: Allowance,
  ): Promise<LiveAnswer> {
    const way = `${api} ${plain.stream}`;
    if (!asking || this.#hidesOutput.has(way)) return this.#send(api, plain, allowance);
    const shown = await this.#send(api, asking, allowance);
    if (!shown.attempt.failure && shown.attempt.reply?.finishReason) return shown;
    const answer = await this.#send(api, plain, allowance);
    if (!answer.attempt.failure) this.#hidesOutput.add(way);
    return answer;
  }

  #send(api: Api, request: JsonObject, allowance: Allowance): Promise<LiveAnswer> {
    return allowance.payFor(
      stringifyJson(request).length,
      () => this.live.ask(DIALECTS[api], request),
      ({ attempt }) => attempt.promptTokens,
    );
  }
}
