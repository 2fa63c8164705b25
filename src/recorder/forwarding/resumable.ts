// Newer builds go on with a reply that has a conversation id after its client has left, for it to fetch the rest
// with `GET /v1/stream`. Only `DELETE /v1/stream`, or another request with that id, ends such a reply.
import type { IncomingMessage } from "node:http";
import { dialectOfRoute } from "../../apis/dialects.js";
import { send } from "../../util/http.js";
import { asArray, asObject, tryParseJson } from "../../util/json.js";

const LOOKUP_TIMEOUT_MS = 2000;

export const readConversationId = ({ headers }: IncomingMessage): string | undefined =>
  headers["x-conversation-id"]?.toString() || undefined;

/** The conversation whose reply under way this request stops or replaces. */
export function readStoppedConversation(incoming: IncomingMessage): string | undefined {
  const { method = "", url = "" } = incoming;
  const [path = "", query] = url.split("?");
  if (dialectOfRoute(method, path)) return readConversationId(incoming);
  if (method !== "DELETE" || !path.endsWith("/v1/stream")) return undefined;
  return new URLSearchParams(query).get("conv_id") ?? undefined;
}

/** Asks, with the client's own key, whether the server keeps the reply to this request. */
export async function serverKeepsReply(upstream: URL, incoming: IncomingMessage): Promise<boolean> {
  const id = readConversationId(incoming);
  const keys = ["authorization", "x-api-key"].filter((name) => incoming.headers[name]);
  const { response } = await send(upstream, "/v1/streams/lookup", {
    body: JSON.stringify({ conversation_ids: [id] }),
    headers: Object.fromEntries(keys.map((name) => [name, String(incoming.headers[name])])),
    timeoutMs: LOOKUP_TIMEOUT_MS,
  });
  const kept = asArray(tryParseJson(new TextDecoder().decode(response?.body)));
  return kept.some((stream) => asObject(stream).conversation_id === id);
}
