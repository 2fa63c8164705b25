// What a vLLM server says of itself. It shows neither its template nor its parsers.
import type { ServerFacts } from "../../core/exchange.js";
import type { Api } from "../../core/request.js";
import { type HttpClient, jsonBody } from "../../util/http.js";
import type { JsonObject } from "../../util/json.js";
import { asText, MODELS_PATH, readObjects, readState } from "../model-list.js";

export const fetchVersion = async (client: HttpClient): Promise<string | undefined> =>
  asText(jsonBody(await client.get("/version"))?.version);

/** Empty for any other server. Undefined if it does not answer, or refuses the key. */
export async function fetchModels(client: HttpClient): Promise<JsonObject[] | undefined> {
  const answer = await client.get(MODELS_PATH);
  if (!answer.response || readState(answer) === "key-refused") return undefined;
  return readObjects(answer, "data").filter(({ owned_by }) => owned_by === "vllm");
}

export async function fetchFacts(client: HttpClient): Promise<ServerFacts | undefined> {
  const [version, models] = await Promise.all([fetchVersion(client), fetchModels(client)]);
  // Its adapters follow the one model that it serves, and share that model's context.
  const max_model_len = models?.[0]?.max_model_len;
  return (version ?? max_model_len) === undefined ? undefined : { props: { version, max_model_len } };
}

export const explainMissingOutput = (api: Api): string =>
  api === "chat"
    ? "vLLM shows it only as ids, to a request that asks. Record with conform record --ask-raw"
    : "vLLM shows it only on /v1/chat/completions";
