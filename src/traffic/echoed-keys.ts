// A request's key is never stored, so masking cannot know it later. A refusal that repeats it loses it at once.
import type { WireExchange } from "../core/exchange.js";
import { withoutKey } from "../util/plain-keys.js";

export const KEY_HEADERS = ["authorization", "x-api-key", "api-key"];
/** Other replies stay whole, since a plain word may have a meaning of its own in them. */
const REFUSALS_OF_A_KEY = [401, 403];
const SCHEME = /^(?:bearer|basic|token) +/i;

/** The body keeps its size, so its chunks still fit. */
export function withoutEchoedKeys<Wire extends WireExchange>(exchange: Wire): Wire {
  const { request, response } = exchange;
  if (!response || !REFUSALS_OF_A_KEY.includes(response.status)) return exchange;
  const keys = KEY_HEADERS.map((name) => request.headers[name]?.replace(SCHEME, ""));
  const error = Buffer.from(response.body).toString("latin1");
  const cleaned = keys.reduce<string>(withoutKey, error);
  if (cleaned === error) return exchange;
  return { ...exchange, response: { ...response, body: Buffer.from(cleaned, "latin1") } };
}
