// The routes of vLLM that load nothing and generate nothing.
import { HttpClient, jsonBody } from "../../util/http.js";
import { asArray, asObject, asString, type Json, type JsonObject } from "../../util/json.js";

export const RENDER_PATH = "/v1/chat/completions/render";
export const DERENDER_PATH = "/v1/chat/completions/derender";

export const asIds = (value: Json | undefined): number[] =>
  asArray(value).filter((id) => typeof id === "number");

export class VllmClient extends HttpClient {
  async version(): Promise<string | undefined> {
    return asString(jsonBody(await this.get("/version"))?.version) || undefined;
  }

  /** Empty for any other server. Undefined if it does not answer, or refuses the key. */
  async models(): Promise<JsonObject[] | undefined> {
    const transfer = await this.get("/v1/models");
    if (!transfer.response || [401, 403].includes(transfer.response.status)) return undefined;
    return asArray(jsonBody(transfer)?.data)
      .map(asObject)
      .filter(({ owned_by }) => owned_by === "vllm");
  }

  async tokenize(text: string): Promise<number[] | undefined> {
    const body = jsonBody(await this.post("/tokenize", { prompt: text, add_special_tokens: false }));
    return body && asIds(body.tokens);
  }

  async detokenize(tokens: number[]): Promise<string | undefined> {
    const prompt = jsonBody(await this.post("/detokenize", { tokens }))?.prompt;
    return typeof prompt === "string" ? prompt : undefined;
  }
}
