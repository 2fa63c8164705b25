import { brotliDecompressSync, constants, unzipSync } from "node:zlib";
import { nestsTooDeep } from "../core/nesting.js";
import { isObject, type JsonObject, tryParseJson } from "../util/json.js";
import type { WireMessage } from "../util/wire.js";

/** The largest request or reply that is captured or decoded. */
export const MAX_BODY_BYTES = 64 * 2 ** 20;

const overLimit = (body: string): string =>
  `The ${body} was over ${MAX_BODY_BYTES / 2 ** 20} MB, so it was forwarded but not recorded.`;
/** Why an exchange with such a body is skipped. */
export const TOO_LARGE = { request: overLimit("request"), response: overLimit("reply") };

// A flushing finish reads as much as there is of a body that was cut short.
const unzip = (body: Uint8Array): Uint8Array =>
  unzipSync(body, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_BODY_BYTES });
const unbrotli = (body: Uint8Array): Uint8Array =>
  brotliDecompressSync(body, {
    finishFlush: constants.BROTLI_OPERATION_FLUSH,
    maxOutputLength: MAX_BODY_BYTES,
  });
const DECOMPRESSORS = new Map([
  ["gzip", unzip],
  ["deflate", unzip],
  ["br", unbrotli],
]);

/** The text of a body, or undefined if it cannot be decompressed. */
export function bodyText({ headers, body }: WireMessage): string | undefined {
  const decompress = DECOMPRESSORS.get(headers["content-encoding"]?.toLowerCase() ?? "");
  try {
    return new TextDecoder().decode(decompress ? decompress(body) : body);
  } catch {
    return undefined;
  }
}

/** Undefined unless it is a JSON object within the limit on nesting. */
export function decodeRequest(request: WireMessage): JsonObject | undefined {
  const text = bodyText(request) ?? "";
  const body = nestsTooDeep(text) ? undefined : tryParseJson(text);
  return isObject(body) ? body : undefined;
}
