// Gathers what the wire does not show: the server's facts, the rendered prompt and the raw output.

import { bodyText, decodeRequest } from "../../../apis/body.js";
import type { Decoded } from "../../../apis/decoder.js";
import type { Dialect } from "../../../apis/dialects.js";
import { isEventStream } from "../../../apis/event-stream.js";
import type { RawOutput, SideEvidence } from "../../../core/exchange.js";
import { readHistory } from "../../../core/history.js";
import type { Attempt } from "../../../core/observation.js";
import { asNumber, asString, type JsonObject, stringifyJson } from "../../../util/json.js";
import type { Transfer, WireMessage } from "../../../util/wire.js";
import type { EvidenceCollector } from "../../engine.js";
import { genericEvidence } from "../../generic.js";
import { toChat } from "../chat-conversion.js";
import { endedOutput, loggedOutput } from "../log/output.js";
import type { LogReader, Task } from "../log/reader.js";
import { llamaCppTraits } from "../traits.js";
import { ConversionWatch } from "./conversion-watch.js";
import { SETTLE_MS, TaskWatch } from "./join.js";
import { confirmedPrompt, countTokens, isRefuted, type Rendering, renderAndCount } from "./rendering.js";
import type { Caller, SideCalls } from "./side-calls.js";
import { outputInSlots } from "./slots.js";
import { readVerbose } from "./verbose-field.js";

export const USE_A_LOG =
  "Start llama-server with -lv 5 and give its log to --server-log FILE or --server-log-cmd";
const SWAP_BANNER = "llama-swap loading model: ";

function whyNotWithoutLog({ response }: Transfer, { api }: Dialect): string {
  if (api !== "chat") return `only the log shows it for this API. ${USE_A_LOG}`;
  if (response?.status !== 200) return `only the log shows it for a failed request. ${USE_A_LOG}`;
  if (isEventStream(response.headers)) return `a stream does not carry it. ${USE_A_LOG}`;
  return "the reply has no __verbose. Start llama-server with --verbose";
}

/** Why the log need not be searched for an exchange, if it need not. */
export function unsearchable({ attempt }: Decoded, request: JsonObject): string | undefined {
  if (asNumber(request.n ?? 1) > 1) return "the request asks for several choices";
  if (attempt.failure?.status && attempt.failure.status < 500) return "the server refused the request";
  // Beside the raw output, that text would look like the server's invention.
  if (attempt.reply?.reasoning.slice(0, 100).includes(SWAP_BANNER))
    return "llama-swap put its loading message into the reply. Set sendLoadingState: false";
  return undefined;
}

/** At four characters to a token, this is four million tokens. Such a prompt takes six times its size to fetch. */
const MAX_RENDERED_CHARACTERS = 16_000_000;

const isWorthRendering = (request: JsonObject): boolean =>
  Boolean(request.messages) &&
  readHistory(request).reduce((sum, { text }) => sum + text.length, 0) <= MAX_RENDERED_CHARACTERS;

interface Asked extends Pick<SideEvidence, "server"> {
  /** Its tokens are counted where the request may have been changed on its way to the model. */
  rendering?: Rendering;
}

export interface EvidenceSources {
  calls: SideCalls;
  log?: LogReader;
  /** Ends all waiting, when the recorder stops. */
  signal: AbortSignal;
}

/** The evidence for one exchange. It starts with the request, while the server is sure to be up. */
export class LlamaEvidenceCollector implements EvidenceCollector {
  /** Resolves once the request may go to a server that swaps models. */
  readonly admissible: Promise<void>;
  readonly #request: JsonObject;
  /** What `/apply-template` takes. A chat request goes as it came. */
  readonly #rendered: JsonObject | Uint8Array | string;
  readonly #caller: Caller;
  readonly #watch: TaskWatch | undefined;
  /** The server converts the request, and `#request` is only our imitation of that. */
  readonly #imitated: boolean;
  readonly #conversions: ConversionWatch | undefined;
  #asked: Promise<Asked | undefined>;
  #known = false;

  constructor(
    readonly sources: EvidenceSources,
    readonly dialect: Dialect,
    request: WireMessage,
    startedAt: number,
  ) {
    const body = decodeRequest(request) ?? {};
    this.#request = toChat(dialect.api, body);
    this.#imitated = dialect.api !== "chat";
    const asItCame = request.headers["content-encoding"] ? (bodyText(request) ?? "") : request.body;
    this.#rendered = this.#imitated ? this.#request : asItCame;
    const keys = Object.entries(request.headers).filter(([name]) =>
      /^(?:authorization|x-api-key)$/.test(name),
    );
    this.#caller = { model: asString(body.model), keys: Object.fromEntries(keys) };
    const { log } = sources;
    this.#watch = log?.backdated(startedAt, () => new TaskWatch(log));
    if (this.#imitated) this.#conversions = log?.backdated(startedAt, () => new ConversionWatch(log));
    this.admissible = sources.calls.enter(this.#caller);
    this.#asked = this.#askServer();
  }

  /** A model that had to be loaded for this request can be asked only once it has begun to answer. */
  onAnswer(): void {
    if (this.#known) return;
    const [earlier, again] = [this.#asked, this.#askServer()];
    this.#asked = earlier.then((asked) => (asked?.server ? asked : again));
  }

  async finish(transfer: Transfer): Promise<SideEvidence> {
    const { calls } = this.sources;
    if (calls.swapsModels && transfer.response) this.onAnswer();
    calls.leave(this.#caller);
    // Decoding a long stream is most of the work, and without a log there is seldom anything to find in it.
    const decoded = this.#isWorthDecoding(transfer)
      ? this.dialect.decodeReply(transfer, this.#request)
      : undefined;
    try {
      const promptTokens = decoded && this.#countFailedPrompt(decoded.attempt);
      const taskOrCause = decoded && (await this.#findTask(decoded, promptTokens));
      const task = typeof taskOrCause === "object" ? taskOrCause : undefined;
      const output = await this.#findOutput(transfer, decoded, taskOrCause);
      const { prompt, converted } = await this.#findPrompt(
        decoded?.attempt.promptTokens ?? task?.promptTokens,
      );
      if (calls.isOtherServer && !output.raw) return genericEvidence;
      const asked = await this.#asked;
      return {
        engine: calls.isLlama || output.raw ? llamaCppTraits.id : undefined,
        server: asked?.server ?? calls.lastKnown(this.#caller),
        prompt: prompt ?? readVerbose(decoded?.envelope ?? {}, false).prompt,
        converted,
        promptTokens: await promptTokens,
        grammarError: task?.grammarError,
        ...output,
      };
    } finally {
      this.cancel();
    }
  }

  cancel(): void {
    this.sources.calls.leave(this.#caller);
    this.#watch?.close();
    this.#conversions?.close();
  }

  #isWorthDecoding({ response }: Transfer): boolean {
    if (this.#watch || this.#imitated || this.sources.calls.swapsModels) return true;
    if (!response) return false;
    return response.status >= 500 || /"__verbose"|"error"/.test(bodyText(response) ?? "");
  }

  #askServer(): Promise<Asked | undefined> {
    const asked = this.sources.calls.whileLoaded(this.#caller, async ({ client, facts, behindSwap }) => {
      // In this order, facts mean that the model had loaded by the time it was asked for the prompt.
      const server = await facts();
      const prompt = isWorthRendering(this.#request) ? await client.prompt(this.#rendered) : undefined;
      const mayDiffer = behindSwap || this.#imitated;
      const tokens = prompt && mayDiffer ? await countTokens(client, this.#request, prompt) : undefined;
      this.#known ||= server !== undefined;
      return { server, rendering: prompt === undefined ? undefined : { prompt, tokens } };
    });
    // A request that is nested too deeply to be written again has no prompt.
    return asked.catch(() => undefined);
  }

  /** The prompt that the model saw, if that is known. `promptTokens` is the server's own count of it. */
  async #findPrompt(promptTokens: number | undefined): Promise<Pick<SideEvidence, "prompt" | "converted">> {
    const { rendering } = (await this.#asked) ?? {};
    if (!this.#imitated)
      return { prompt: isRefuted(rendering, promptTokens) ? undefined : rendering?.prompt };
    const imitatedPrompt = confirmedPrompt(rendering, promptTokens);
    const converted = await this.#conversions?.find(this.#request, SETTLE_MS, this.sources.signal);
    if (!converted) return { prompt: imitatedPrompt };
    // A router needs the model's name, which a conversion may leave out.
    const request = { ...converted, model: this.#request.model };
    const own = await this.sources.calls.whileLoaded(this.#caller, ({ client }) =>
      renderAndCount(client, request),
    );
    if (isRefuted(own, promptTokens)) return { prompt: imitatedPrompt };
    return { prompt: own?.prompt ?? imitatedPrompt, converted: stringifyJson(converted) };
  }

  /** An error does not say how long its prompt was, and that tells its task from others that failed. */
  async #countFailedPrompt({ failure }: Attempt): Promise<number | undefined> {
    const mayHaveTask = failure?.kind === "stream" || (failure?.status ?? 0) >= 500;
    if (!mayHaveTask) return undefined;
    const { rendering } = (await this.#asked) ?? {};
    if (!rendering) return undefined;
    const { calls } = this.sources;
    return (
      rendering.tokens ??
      calls.whileLoaded(this.#caller, ({ client }) => countTokens(client, this.#request, rendering.prompt))
    );
  }

  /** The exchange's task in the log, or why it is not known. Undefined without a log. */
  async #findTask(
    decoded: Decoded,
    promptTokens?: Promise<number | undefined>,
  ): Promise<Task | string | undefined> {
    const { attempt, envelope } = decoded;
    const found =
      unsearchable(decoded, this.#request) ??
      this.#watch?.find(attempt, envelope, this.sources.signal, promptTokens);
    return Promise.resolve(found).finally(() => this.#watch?.close());
  }

  async #findOutput(
    transfer: Transfer,
    decoded: Decoded | undefined,
    taskOrCause: Task | string | undefined,
  ): Promise<Pick<SideEvidence, "raw" | "rawMissing">> {
    const shown = decoded && (await this.#outputInLogOrReply(decoded, taskOrCause));
    if (typeof shown === "string") return { rawMissing: shown };
    const raw = shown ?? (await this.#outputInSlots(transfer, decoded));
    return raw ? { raw } : { rawMissing: whyNotWithoutLog(transfer, this.dialect) };
  }

  /** The raw output, or why it is not known. Undefined where no log was there to show it. */
  async #outputInLogOrReply(
    { attempt, envelope }: Decoded,
    task: Task | string | undefined,
  ): Promise<RawOutput | string | undefined> {
    const logged =
      typeof task === "object" ? await loggedOutput(task, this.#request, this.#detokenize) : task;
    if (typeof logged === "object") return logged;

    const { raw, endedByEos } = readVerbose(envelope, attempt.mode === "streamed");
    if (!raw) return logged;
    // The ids give back the special tokens that the text leaves out.
    const outputIds = endedByEos ? raw.tokens?.slice(0, -1) : raw.tokens;
    const restored = outputIds && (await this.#detokenize(outputIds));
    return { ...raw, ...endedOutput(restored ?? raw.text, this.#request, endedByEos), stop: raw.stop };
  }

  /** For a server that has given neither a log nor `__verbose`. */
  async #outputInSlots(transfer: Transfer, decoded: Decoded | undefined): Promise<RawOutput | undefined> {
    const { calls } = this.sources;
    const { model } = this.#caller;
    if (transfer.response?.status !== 200) return undefined;
    const showsSlots = (await this.#asked)?.server?.props.endpoint_slots;
    if (!showsSlots) return undefined;
    const text = await calls.whileLoaded(this.#caller, async ({ client }) => {
      const slots = await calls.slotsWithOutput(client, model);
      if (!slots) return undefined;
      const reply = decoded ?? this.dialect.decodeReply(transfer, this.#request);
      return unsearchable(reply, this.#request)
        ? undefined
        : outputInSlots(client, model, slots, reply.attempt);
    });
    return text === undefined ? undefined : { text, source: "slots" };
  }

  readonly #detokenize = (tokens: number[]): Promise<string | undefined> =>
    this.sources.calls.whileLoaded(this.#caller, ({ client }) =>
      client.detokenize(tokens, this.#caller.model || undefined),
    );
}
