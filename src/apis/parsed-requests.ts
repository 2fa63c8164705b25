// Adapters, evidence and repair each read a request. A large one is parsed once for them all, since each parse takes
// up to four times its size.
import { LRUCache } from "lru-cache";
import type { JsonObject } from "../util/json.js";
import { isLarge } from "../util/wire.js";

const KEPT_MS = 60_000;

/** By the length of their bodies: the latest request as its client sent it, and as the server gets it. */
const parsed = new LRUCache<number, { body: Uint8Array; request: JsonObject }>({
  max: 2,
  ttl: KEPT_MS,
  ttlAutopurge: true,
});

/** `request` must never be changed afterwards. */
export function keepParsed(body: Uint8Array, request: JsonObject): void {
  if (isLarge(body)) parsed.set(body.length, { body, request });
}

/** It compares the bytes, since a body that has been to another thread comes back as a new object. */
export function findParsed(body: Uint8Array): JsonObject | undefined {
  const known = parsed.get(body.length);
  return known && Buffer.compare(known.body, body) === 0 ? known.request : undefined;
}

export const forgetParsed = (): void => parsed.clear();
