// Without a log, only a whole reply shows the raw output. So ask for one, and stream it to the client.
import { bodyText } from "../apis/body.js";
import { decodeRequest, encodeStream, withStream } from "../apis/chat.js";
import type { WireMessage } from "../model/exchange.js";
import { asObject, stringifyJson, tryParseJson } from "../model/json.js";

/** The body to send in place of a request for a stream. Undefined for any other request. */
export function unstreamedBody(request: WireMessage): Buffer | undefined {
  const body = decodeRequest(request);
  if (body?.stream !== true) return undefined;
  // The token ids give back the special tokens that `__verbose.content` leaves out.
  return Buffer.from(stringifyJson({ ...withStream(body, false), verbose: true, return_tokens: true }));
}

export function restream(request: WireMessage, response: WireMessage): { contentType: string; body: string } {
  const text = bodyText(response) ?? "";
  const completion = asObject(tryParseJson(text));
  if (!completion.choices)
    return { contentType: response.headers["content-type"] ?? "text/plain", body: text };
  return { contentType: "text/event-stream", body: encodeStream(completion, decodeRequest(request) ?? {}) };
}
