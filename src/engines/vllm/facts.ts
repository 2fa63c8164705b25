// What a vLLM server says of itself. It shows neither its template nor its parsers.
import type { ServerFacts } from "../../core/exchange.js";
import type { Api } from "../../core/request.js";
import type { VllmClient } from "./client.js";

export async function fetchFacts(client: VllmClient): Promise<ServerFacts | undefined> {
  const [version, models] = await Promise.all([client.version(), client.models()]);
  // Its adapters follow the one model that it serves, and share that model's context.
  const max_model_len = models?.[0]?.max_model_len;
  return (version ?? max_model_len) === undefined ? undefined : { props: { version, max_model_len } };
}

export const explainMissingOutput = (api: Api): string =>
  api === "chat"
    ? "vLLM shows it only as ids, to a request that asks. Record with conform record --ask-raw"
    : "vLLM shows it only on /v1/chat/completions";
