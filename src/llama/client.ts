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

  post(path: string, body: JsonObject): Promise<Transfer> {
    return send(this.url, path, { ...this.options, body: stringifyJson(body) });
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
    return jsonBody(await send(this.url, `/props?autoload=false${query}`, this.options));
  }

  render(request: JsonObject): Promise<Transfer> {
    return this.post("/apply-template?autoload=false", request);
  }

  async prompt(request: JsonObject): Promise<string | undefined> {
    const prompt = jsonBody(await this.render(request))?.prompt;
    return typeof prompt === "string" ? prompt : undefined;
  }

  async tokenize(content: string): Promise<number[] | undefined> {
    const body = jsonBody(await this.post("/tokenize?autoload=false", { content }));
    return body && asArray(body.tokens).map(Number);
  }

  async detokenize(tokens: number[], model?: string): Promise<string | undefined> {
    const content = jsonBody(await this.post("/detokenize?autoload=false", { tokens, model }))?.content;
    return typeof content === "string" ? content : undefined;
  }
}
