// Gathers what the wire does not show: the server's facts, the rendered prompt and the raw output.
import { type Decoded, decodeRequest } from "../apis/chat.js";
import type { Dialect } from "../apis/dialects.js";
import { LlamaClient } from "../llama/client.js";
import { TaskWatch } from "../llama/join.js";
import { joinPieces, type LogReader, outputTokens, type Task } from "../llama/log.js";
import { cutAtStop } from "../llama/match.js";
import { readVerbose } from "../llama/verbose.js";
import type { RawOutput, SideEvidence, Transfer, WireMessage } from "../model/exchange.js";
import { asString, type JsonObject } from "../model/json.js";
import type { Attempt } from "../model/observation.js";

/** A busy server answers its side routes only when an HTTP thread comes free. */
const SIDE_CALL_TIMEOUT_MS = 120_000;

export const NO_LOG_FOR_STREAMS =
  "a stream does not carry it. Start llama-server with --verbose --log-file FILE and add --server-log FILE, or add --unstream";

function whyNotWithoutLog({ mode, reply }: Attempt): string {
  if (mode === "streamed") return NO_LOG_FOR_STREAMS;
  if (reply) return "the reply has no __verbose. Start llama-server with --verbose";
  return "only the log shows it for a failed request. Add --server-log FILE";
}

export interface EvidenceSources {
  url: URL;
  log?: LogReader;
  serverArgs?: string[];
  /** Ends all waiting, when the recorder stops. */
  signal: AbortSignal;
}

/** The evidence for one exchange. It starts with the request, while the server is sure to be up. */
export class Gathering {
  readonly #request: JsonObject;
  readonly #client: LlamaClient;
  readonly #watch: TaskWatch | undefined;
  readonly #facts: Promise<SideEvidence>;

  constructor(
    readonly sources: EvidenceSources,
    readonly dialect: Dialect,
    request: WireMessage,
  ) {
    // The client's own key authorises the side calls. It is held in memory only.
    const keys = Object.entries(request.headers).filter(
      ([name]) => name === "authorization" || name === "x-api-key",
    );
    const options = {
      headers: Object.fromEntries(keys),
      timeoutMs: SIDE_CALL_TIMEOUT_MS,
      signal: sources.signal,
    };
    this.#request = dialect.toChat(decodeRequest(request) ?? {});
    this.#client = new LlamaClient(sources.url, options);
    this.#watch = sources.log && new TaskWatch(sources.log);
    this.#facts = this.#askServer();
  }

  async finish(transfer: Transfer): Promise<SideEvidence> {
    const decoded = this.dialect.decodeReply(transfer, this.#request);
    const task = await this.#task(decoded).finally(() => this.cancel());
    const raw = await this.#rawOutput(decoded, task);
    const grammarError = typeof task === "object" ? task.grammarError : undefined;
    const { server, prompt = readVerbose(decoded.envelope, false).prompt } = await this.#facts;
    return { server, prompt, grammarError, ...(typeof raw === "string" ? { rawMissing: raw } : { raw }) };
  }

  cancel(): void {
    this.#watch?.close();
  }

  async #askServer(): Promise<SideEvidence> {
    const model = asString(this.#request.model);
    const [props, prompt] = await Promise.all([
      this.#client.props(model),
      this.#request.messages ? this.#client.prompt(this.#request) : undefined,
    ]);
    const args = this.sources.serverArgs;
    return { server: props || args ? { props: props ?? {}, args } : undefined, prompt };
  }

  /** The exchange's task in the log, or why it is not known. Undefined without a log. */
  async #task({ attempt, envelope }: Decoded): Promise<Task | string | undefined> {
    if (Number(this.#request.n ?? 1) > 1) return "the request asks for several choices";
    if (attempt.failure?.status && attempt.failure.status < 500) return "the server refused the request";
    return this.#watch?.find(attempt, envelope, this.sources.signal);
  }

  /** The raw output, or why it is not known. */
  async #rawOutput(
    { attempt, envelope }: Decoded,
    task: Task | string | undefined,
  ): Promise<RawOutput | string> {
    const logged = typeof task === "object" ? await this.#fromLog(task) : task;
    if (typeof logged === "object") return logged;

    const { raw, endedByEos } = readVerbose(envelope, attempt.mode === "streamed");
    if (!raw) return logged ?? whyNotWithoutLog(attempt);
    const restored =
      raw.tokens && (await this.#detokenize(endedByEos ? raw.tokens.slice(0, -1) : raw.tokens));
    return { ...raw, text: cutAtStop(restored ?? raw.text, this.#request) };
  }

  /** A special token that the server does not preserve is logged as an empty piece. */
  async #fromLog(task: Task): Promise<RawOutput | string> {
    const tokens = outputTokens(task);
    const vanished = new Map<number, string>();
    for (const { id, piece } of tokens) {
      if (piece || vanished.has(id)) continue;
      const text = await this.#detokenize([id]);
      if (text === undefined) return `the server did not say what its token ${id} spells`;
      vanished.set(id, text);
    }
    const restored = tokens.map(({ id, piece }) => ({
      id,
      piece: piece || Buffer.from(vanished.get(id) ?? "").toString("latin1"),
    }));
    return {
      text: cutAtStop(joinPieces(restored), this.#request),
      source: "log",
      tokens: task.tokens.map(({ id }) => id),
      vanished: vanished.size > 0 ? [...vanished.values()] : undefined,
    };
  }

  #detokenize(tokens: number[]): Promise<string | undefined> {
    return this.#client.detokenize(tokens, asString(this.#request.model) || undefined);
  }
}
