// A request's key is never stored, so masking cannot know it later. An error that repeats it loses it at once.
import { bodyText } from "../apis/body.js";
import type { WireExchange } from "../core/exchange.js";
import { withoutKey } from "../util/plain-keys.js";
import type { WireResponse } from "../util/wire.js";

export const KEY_HEADERS = ["authorization", "x-api-key", "api-key"];
const REFUSALS_OF_A_KEY = [401, 403];
const SCHEME = /^(?:bearer|basic|token) +/i;

function decompressed(response: WireResponse): WireResponse {
  const { "content-encoding": encoding, ...headers } = response.headers;
  const text = encoding === undefined ? undefined : bodyText(response);
  if (text === undefined) return response;
  const body = Buffer.from(text);
  return { ...response, headers, body, chunks: response.chunks.slice(-1).map(([ms]) => [ms, body.length]) };
}

/** The zeros are as long as the key, so the body's chunks still fit. */
export function withoutEchoedKeys<Wire extends WireExchange>(exchange: Wire): Wire {
  const { request, response } = exchange;
  if (!response || response.status < 400) return exchange;
  const sent = KEY_HEADERS.flatMap((name) => request.headers[name]?.replace(SCHEME, "") ?? []);
  if (sent.length === 0) return exchange;
  const plain = decompressed(response);
  const error = Buffer.from(plain.body).toString("latin1");
  const repeated = sent.filter((key) => error.includes(key));
  if (repeated.length === 0) return exchange;
  // Any other error may quote the request, where a plain word has a meaning of its own.
  const quotable = REFUSALS_OF_A_KEY.includes(response.status) ? undefined : bodyText(request);
  const keys = repeated.filter((key) => !quotable?.includes(key));
  const cleaned = keys.reduce<string>(withoutKey, error);
  if (cleaned === error) return exchange;
  return { ...exchange, response: { ...plain, body: Buffer.from(cleaned, "latin1") } };
}
