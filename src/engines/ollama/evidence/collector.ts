// Collects the prompt and the raw output of each exchange with an Ollama.
import { decodeRequest } from "../../../apis/body.js";
import { DIALECTS } from "../../../apis/dialects.js";
import type { SideEvidence } from "../../../core/exchange.js";
import type { Api } from "../../../core/request.js";
import type { HttpClient } from "../../../util/http.js";
import { asString, type JsonObject, stringifyJson } from "../../../util/json.js";
import type { Transfer, WireMessage } from "../../../util/wire.js";
import type { EvidenceCollector } from "../../engine.js";
import { renderPrompt, showsEvidence } from "../rendering.js";
import { ollamaTraits } from "../traits.js";
import { buildFacts, findLoaded, type ShownModel, showModel } from "./facts.js";
import { readListedOutput } from "./listed-output.js";
import { explainMissingOutput, type LogGap } from "./missing.js";
import type { Generation, TraceLog } from "./trace-log.js";

/** How long the log may trail a reply, and how long to wait where no line will mark the end. */
const LOG_WAIT_MS = 2000;
const OPEN_END_WAIT_MS = 50;
/** A model may write on for this long after its client has left. */
const AFTER_ABORT_MS = 1000;
/** A model that expires sooner may be gone by the time that a side call arrives. */
const SHORTEST_STAY_MS = 2000;

/** A `keep_alive` of under ten seconds. Until such a request is cleared away, Ollama still tells the earlier expiry. */
const SHORT_KEEP_ALIVE = /^(?:0+[a-z]*|\d(?:\.\d+)?s?|[\d.]+[mµun]s)$/;

export interface Sources {
  client: HttpClient;
  version?: string;
  /** An older Ollama would take a request for the prompt as one for a second reply. */
  rendersPrompts: boolean;
  log?: { trace: TraceLog; waitFor(check: () => true | undefined, ms: number): Promise<unknown> };
}

interface Open {
  api: Api;
  request: JsonObject;
  startedAt: number;
  /** Requests that agree in this are served by the same loaded model. */
  loadKey: string;
  /** Another ran at the same time, so the log's lines may be of either. */
  overlaps: boolean;
}

export class OllamaEvidence {
  readonly #open = new Set<Open>();
  readonly #sideCalls = new Map<Promise<unknown>, Open>();
  readonly #shownModels = new Map<string, ShownModel>();
  #quietFrom = 0;

  constructor(readonly sources: Sources) {}

  begin(api: Api, wire: WireMessage, startedAt: number): EvidenceCollector {
    const request = decodeRequest(wire) ?? {};
    const loadKey = stringifyJson([request.model, request.options, request.keep_alive]);
    const open: Open = { api, request, startedAt, loadKey, overlaps: startedAt < this.#quietFrom };
    this.#open.add(open);
    if (this.#open.size > 1) for (const each of this.#open) each.overlaps = true;
    // It may put another model in the place of one that a side call is about to use.
    const inTheWay = [...this.#sideCalls].filter(([, other]) => other.loadKey !== loadKey);
    return {
      admissible: Promise.allSettled(inTheWay.map(([call]) => call)).then(() => {}),
      cancel: () => this.#open.delete(open),
      finish: (transfer) => {
        this.#open.delete(open);
        if (transfer.ending !== "complete") this.#quietFrom = Date.now() + AFTER_ABORT_MS;
        const isAlone = [...this.#open].every((other) => other.loadKey === loadKey);
        const work = this.#gather(open, transfer, isAlone).finally(() => this.#sideCalls.delete(work));
        this.#sideCalls.set(work, open);
        return work;
      },
    };
  }

  async #gather(open: Open, transfer: Transfer, isAlone: boolean): Promise<SideEvidence> {
    const { api, request } = open;
    const { client, version, rendersPrompts } = this.sources;
    // The next request is not admitted before this moment.
    const endedAt = Date.now();
    const loaded = await findLoaded(client, asString(request.model));
    const shown = loaded && (await this.#show(loaded));
    const hasParser = shown?.parser !== undefined;
    const isFinished = Boolean(DIALECTS[api].decodeReply(transfer, request).attempt.reply?.finishReason);
    const logged = await this.#findInLog(open, endedAt, isFinished && hasParser);
    const { prompt, output, done } = typeof logged === "string" ? ({} as Partial<Generation>) : logged;

    const expiresSoon = !(Date.parse(asString(loaded?.expires_at)) > Date.now() + SHORTEST_STAY_MS);
    const staysLoaded = isAlone && !expiresSoon && !SHORT_KEEP_ALIVE.test(String(request.keep_alive));
    const mayRender = rendersPrompts && showsEvidence(api) && staysLoaded;
    const gap = typeof logged === "string" ? logged : "no-parser";
    // A reply that ended well and a log that shows no end do not belong together.
    const isLogged = output !== undefined && (done || !isFinished);
    return {
      engine: ollamaTraits.id,
      server: buildFacts(version, loaded, shown),
      prompt: prompt ?? (mayRender ? await renderPrompt(client, api, request) : undefined),
      ...(isLogged
        ? { raw: { text: output, source: "log", unfinished: !done || undefined } }
        : (readListedOutput(api, transfer, hasParser) ?? {
            rawMissing: explainMissingOutput(api, transfer, gap),
          })),
    };
  }

  async #show({ name, digest }: JsonObject): Promise<ShownModel> {
    const key = asString(digest);
    const shown = this.#shownModels.get(key) ?? (await showModel(this.sources.client, asString(name)));
    if (shown.capabilities) this.#shownModels.set(key, shown);
    return shown;
  }

  async #findInLog(
    { startedAt, overlaps }: Open,
    endedAt: number,
    marksEnd: boolean,
  ): Promise<Generation | LogGap> {
    const { log } = this.sources;
    if (!log) return "no-log";
    if (overlaps) return "overlap";
    const find = (): Generation | undefined => log.trace.onlyOneBetween(startedAt, endedAt);
    await log.waitFor(() => find()?.done || undefined, marksEnd ? LOG_WAIT_MS : OPEN_END_WAIT_MS);
    return find() ?? "not-logged";
  }
}
