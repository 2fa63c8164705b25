// The routes of vLLM that load nothing and generate nothing.
import { HttpClient, jsonBody } from "../../util/http.js";
import { asArray, type Json } from "../../util/json.js";

export const RENDER_PATH = "/v1/chat/completions/render";
export const DERENDER_PATH = "/v1/chat/completions/derender";

export const asIds = (value: Json | undefined): number[] =>
  asArray(value).filter((id) => typeof id === "number");

export class VllmClient extends HttpClient {
  async tokenize(text: string): Promise<number[] | undefined> {
    const body = jsonBody(await this.post("/tokenize", { prompt: text, add_special_tokens: false }));
    return body && asIds(body.tokens);
  }

  async detokenize(tokens: number[]): Promise<string | undefined> {
    const prompt = jsonBody(await this.post("/detokenize", { tokens }))?.prompt;
    return typeof prompt === "string" ? prompt : undefined;
  }
}
