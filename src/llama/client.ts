import { ConformError } from "../model/errors.js";
import type { Transfer } from "../model/exchange.js";
import { asArray, isObject, type JsonObject, stringifyJson, tryParseJson } from "../model/json.js";
import { displayUrl, type SendOptions, send } from "./http.js";

const REACH_TIMEOUT_MS = 10_000;

export function keyHeaders(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

export function jsonBody({ response, ending }: Transfer): JsonObject | undefined {
  if (response?.status !== 200 || ending !== "complete") return undefined;
  const body = tryParseJson(new TextDecoder().decode(response.body));
  return isObject(body) ? body : undefined;
}

/** llama-server's own routes. Another server lacks them, so each answer may be undefined. */
export class LlamaClient {
  constructor(
    readonly url: URL,
    readonly options: Omit<SendOptions, "body"> = {},
  ) {}

  get(path: string): Promise<Transfer> {
    return send(this.url, path, this.options);
  }

  /** A body that is already text goes out as it is. */
  post(path: string, body: JsonObject | string): Promise<Transfer> {
    return send(this.url, path, {
      ...this.options,
      body: typeof body === "string" ? body : stringifyJson(body),
    });
  }

  /** Throws unless something answers HTTP at the address. */
  async reach(): Promise<void> {
    const { response, error } = await send(this.url, "/health", {
      ...this.options,
      timeoutMs: REACH_TIMEOUT_MS,
    });
    if (!response) throw new ConformError(`cannot reach the server at ${displayUrl(this.url)}: ${error}`);
  }

  // Without autoload=false, a router would load the model that is named, and might evict the user's.
  async props(model?: string): Promise<JsonObject | undefined> {
    const query = model ? `&model=${encodeURIComponent(model)}` : "";
    return jsonBody(await this.get(`/props?autoload=false${query}`));
  }

  render(request: JsonObject | string): Promise<Transfer> {
    return this.post("/apply-template?autoload=false", request);
  }

  async prompt(request: JsonObject | string): Promise<string | undefined> {
    const prompt = jsonBody(await this.render(request))?.prompt;
    return typeof prompt === "string" ? prompt : undefined;
  }

  async tokenize(content: string, options: JsonObject = {}): Promise<number[] | undefined> {
    const body = jsonBody(await this.post("/tokenize?autoload=false", { content, ...options }));
    return body && asArray(body.tokens).map(Number);
  }

  async detokenize(tokens: number[], model?: string): Promise<string | undefined> {
    const content = jsonBody(await this.post("/detokenize?autoload=false", { tokens, model }))?.content;
    return typeof content === "string" ? content : undefined;
  }

  /** The client for one model behind llama-swap. Any call through it loads that model. */
  swapped(model: string): LlamaClient {
    const url = new URL(this.url);
    const path = model.split("/").map(encodeURIComponent).join("/");
    url.pathname = `${url.pathname.replace(/\/$/, "")}/upstream/${path}`;
    return new LlamaClient(url, this.options);
  }
}
