import { parseAsWrittenWithinLimit, parseWithinLimit } from "../core/nesting.js";
import { errorCode } from "../util/errors.js";
import { isObject, type JsonObject } from "../util/json.js";
import { clip } from "../util/text.js";
import type { WireMessage, WireResponse } from "../util/wire.js";
import { DECOMPRESSORS, listEncodings, TOO_LARGE_CODE } from "./compression.js";
import { findParsed } from "./parsed-requests.js";

/** The largest request or reply that is captured or decoded. */
export const MAX_BODY_BYTES = 64 * 2 ** 20;

const overLimit = (body: string): string =>
  `The ${body} was over ${MAX_BODY_BYTES / 2 ** 20} MB, so it was forwarded but not recorded.`;
/** Why an exchange with such a body is skipped. */
export const TOO_LARGE = { request: overLimit("request"), response: overLimit("reply") };

export interface DecodedBody {
  text?: string;
  /** Why there is no text. It completes a sentence that begins with "The body". */
  obstacle?: string;
  /** No client could read it either. Any other obstacle is a limit of ours. */
  damaged?: boolean;
}

export function decodeBody({ headers, body }: WireMessage): DecodedBody {
  let bytes = body;
  for (const encoding of listEncodings(headers)) {
    const decompress = DECOMPRESSORS.get(encoding);
    if (!decompress)
      return { obstacle: `has the content encoding "${clip(encoding, 40)}", which conform cannot decode` };
    try {
      bytes = decompress(bytes, MAX_BODY_BYTES);
    } catch (error) {
      return errorCode(error) === TOO_LARGE_CODE
        ? { obstacle: `is over ${MAX_BODY_BYTES / 2 ** 20} MB once it is decompressed` }
        : { obstacle: `cannot be decompressed as ${encoding}`, damaged: true };
    }
  }
  return { text: new TextDecoder().decode(bytes) };
}

/** The text of a body, or undefined if it cannot be decompressed. */
export const bodyText = (message: WireMessage): string | undefined => decodeBody(message).text;

/** Why an exchange cannot be judged, if one of its encodings is the reason. */
export function explainUndecoded(request: WireMessage, response: WireResponse | null): string | undefined {
  const decode = (message: WireMessage | null): DecodedBody =>
    message?.headers["content-encoding"] ? decodeBody(message) : {};
  const [sent, received] = [decode(request), decode(response)];
  // A damaged body is a finding: the server's refusal of the request, or its own reply.
  const isRefused = sent.damaged && (response?.status ?? 0) >= 400;
  if (sent.obstacle && !isRefused) return `The request's body ${sent.obstacle}.`;
  return received.obstacle && !received.damaged ? `The reply's body ${received.obstacle}.` : undefined;
}

/** Undefined unless it is a JSON object within the limit on nesting. */
export function decodeRequest(request: WireMessage): JsonObject | undefined {
  const body = findParsed(request.body) ?? parseWithinLimit(bodyText(request) ?? "");
  return isObject(body) ? body : undefined;
}

/** The same, for a request that is changed and passed on. */
export function decodeRequestAsWritten(request: WireMessage): JsonObject | undefined {
  const body = parseAsWrittenWithinLimit(bodyText(request) ?? "");
  return isObject(body) ? body : undefined;
}
