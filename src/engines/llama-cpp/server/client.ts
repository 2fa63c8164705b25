import { HttpClient, jsonBody, type PostedBody } from "../../../util/http.js";
import { asArray, type JsonObject } from "../../../util/json.js";
import type { Transfer } from "../../../util/wire.js";

const PROPS_FIELDS = ["default_generation_settings", "chat_template", "build_info", "total_slots"];

/** Some servers answer any route with a 200 and an error, so the fields must tell. */
export const isProps = (body: JsonObject | undefined): boolean =>
  body !== undefined && (body.role === "router" || PROPS_FIELDS.some((field) => field in body));

/** llama-server's own routes. Another server lacks them, so each answer may be undefined. */
export class LlamaClient extends HttpClient {
  // Without autoload=false, a router would load the model that is named, and might evict the user's.
  async props(model?: string): Promise<JsonObject | undefined> {
    const query = model ? `&model=${encodeURIComponent(model)}` : "";
    return jsonBody(await this.get(`/props?autoload=false${query}`));
  }

  render(request: PostedBody): Promise<Transfer> {
    return this.post("/apply-template?autoload=false", request);
  }

  async prompt(request: PostedBody): Promise<string | undefined> {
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
