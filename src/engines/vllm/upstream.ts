// Records a serving vLLM. Its replies show the output as ids, which the server is asked to detokenize.
import type { RawOutput, SideEvidence } from "../../core/exchange.js";
import type { Api } from "../../core/request.js";
import { keyHeaders } from "../../util/http.js";
import type { Transfer } from "../../util/wire.js";
import type { Upstream, UpstreamOptions } from "../engine.js";
import { unwatchedLifetime } from "../generic.js";
import { launchForRecording } from "../python-server.js";
import { VllmClient } from "./client.js";
import { explainMissingOutput, fetchFacts } from "./facts.js";
import { readShownTokens, type ShownTokens } from "./token-fields.js";
import { vllmTraits } from "./traits.js";

const SIDE_CALL_TIMEOUT_MS = 10_000;
const COMPLAINT = /\b(?:ERROR|WARNING) \d/;

const ASKING =
  "Captures requests and replies, and for /v1/chat/completions the prompt and the raw output. Template: NO.";
const NOT_ASKING = "Captures requests and replies. Raw output and prompt: NO (add --ask-raw). Template: NO.";

async function readOutput(
  client: VllmClient,
  { ids, finishReason, stopReason }: ShownTokens,
): Promise<RawOutput | undefined> {
  const stop = typeof stopReason === "string" ? stopReason : undefined;
  const eos = stop === undefined && ["stop", "tool_calls"].includes(finishReason);
  const text = await client.detokenize(eos ? ids.slice(0, -1) : ids);
  if (text === undefined) return undefined;
  const end = stop === undefined ? -1 : text.lastIndexOf(stop);
  return { text: end < 0 ? text : text.slice(0, end), source: "token-ids", tokens: ids, stop, eos };
}

async function collect(client: VllmClient, api: Api, transfer: Transfer): Promise<SideEvidence> {
  const shown = api === "chat" ? readShownTokens(transfer) : undefined;
  if (!shown?.ids.length) return { prompt: shown?.prompt, rawMissing: explainMissingOutput(api) };
  const raw = await readOutput(client, shown);
  // Models that are rendered without a template have no text of their prompt.
  const prompt =
    shown.prompt ?? (shown.promptIds.length > 0 ? await client.detokenize(shown.promptIds) : undefined);
  return { prompt, raw, rawMissing: raw ? undefined : "vLLM did not answer at /detokenize" };
}

export async function connect(url: URL, { key, signal, askRaw = false }: UpstreamOptions): Promise<Upstream> {
  const options = { headers: keyHeaders(key), timeoutMs: SIDE_CALL_TIMEOUT_MS };
  const server = await fetchFacts(new VllmClient(url, { ...options, signal }));
  return {
    url,
    coverage: { text: askRaw ? ASKING : NOT_ASKING, complete: askRaw },
    openEvidence: (stopping) => (api, request) => {
      const { authorization } = request.headers;
      const headers = { ...(authorization && { authorization }), ...options.headers };
      const client = new VllmClient(url, { ...options, headers, signal: stopping });
      return {
        finish: async (transfer) => ({
          engine: vllmTraits.id,
          server,
          ...(await collect(client, api, transfer)),
        }),
      };
    },
    ...unwatchedLifetime(),
  };
}

export async function launch(command: readonly string[], options: UpstreamOptions): Promise<Upstream> {
  const server = await launchForRecording(command, options, COMPLAINT);
  return { ...(await connect(server.url, options)), ...server.lifetime() };
}
