// Asks an address which server it is and what it serves, by requests that load nothing and generate nothing.
import { bodyText } from "../apis/body.js";
import { HttpClient, jsonBody, keyHeaders } from "../util/http.js";
import { isObject, tryParseJson } from "../util/json.js";
import { remember } from "../util/remember.js";
import type { Transfer } from "../util/wire.js";
import { genericEngine } from "./generic.js";
import { listModels, MODELS_PATH, readState, toServedModel } from "./model-list.js";
import { ENGINES } from "./registry.js";
import type { RunningServer, ServedModel } from "./running.js";

const PATIENCE_MS = 10_000;

export interface InspectOptions {
  key?: string;
  signal?: AbortSignal;
  /** The longest that one answer may take. */
  timeoutMs?: number;
}

export type Inspection =
  | { server: RunningServer; showsApi: boolean }
  /** Why nothing answered. */
  | { server?: undefined; error: string };

/** Several engines ask for the same route, and the server hears it once. */
class RememberingClient extends HttpClient {
  readonly #answers = new Map<string, Promise<Transfer>>();

  override get(path: string): Promise<Transfer> {
    return remember(this.#answers, path, () => this.#limited().get(path));
  }

  /** Whatever listens on a usual port may send without end. */
  #limited(): HttpClient {
    const { signal, timeoutMs = PATIENCE_MS } = this.options;
    const limits = [AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])];
    return new HttpClient(this.url, { ...this.options, signal: AbortSignal.any(limits) });
  }
}

const connect = (url: URL, { key, signal, timeoutMs = PATIENCE_MS }: InspectOptions): HttpClient =>
  new RememberingClient(url, { headers: keyHeaders(key), signal, timeoutMs });

/** Other programs listen on the same ports. They list no models, and do not word their errors as OpenAI does. */
function showsApi(answer: Transfer): boolean {
  if (readState(answer) === "ready") return Array.isArray(jsonBody(answer)?.data);
  const body = tryParseJson((answer.response && bodyText(answer.response)) ?? "");
  return isObject(body) && body.error !== undefined;
}

export async function inspectServer(url: URL, options: InspectOptions = {}): Promise<Inspection> {
  const client = connect(url, options);
  const answer = await client.get(MODELS_PATH);
  if (!answer.response || answer.ending !== "complete") return { error: answer.error ?? "no answer" };
  for (const engine of ENGINES) {
    const report = await engine.running?.inspect(client);
    if (report) return { server: { ...report, engine, url }, showsApi: true };
  }
  const models = (await listModels(client)).map(toServedModel).filter(({ id }) => id !== "");
  const title = "an OpenAI-compatible server";
  const server = {
    engine: genericEngine,
    url,
    title,
    role: "server",
    state: readState(answer),
    models,
  } as const;
  return { server, showsApi: showsApi(answer) };
}

export async function inspectModel(
  server: RunningServer,
  model: ServedModel,
  options: InspectOptions = {},
): Promise<ServedModel> {
  return (await server.engine.running?.inspectModel?.(connect(server.url, options), model, server)) ?? model;
}
