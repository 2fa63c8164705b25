// The request or the reply of an archive's entry, as near to the wire as the exporter has left it.
import { isUtf8 } from "node:buffer";
import { decodeBody } from "../../apis/body.js";
import { listEncodings } from "../../apis/compression.js";
import { describeError } from "../../util/errors.js";
import { asArray, asNumber, asObject, asString, type JsonObject } from "../../util/json.js";
import { clip } from "../../util/text.js";
import type { WireMessage } from "../../util/wire.js";
import type { HarSource } from "./har-sources.js";
import { recoverBytes } from "./misread-text.js";

export interface SavedMessage {
  message: WireMessage;
  /** Why its body is not what was sent. It completes a sentence that begins with "The body". */
  obstacle?: string;
  /** Where the file says that more was sent than it holds. */
  shortfall?: { saved: number; sent: number };
}

export interface Exporter {
  source: HarSource;
  /** It decodes every body as UTF-8, so characters that look misread were sent so. */
  keepsText: boolean;
}

const KEPT_HEADERS = ["content-type", "server", "user-agent", "anthropic-version"];
const MISREAD = "was decoded in a wrong charset by the exporter, which has lost some of its bytes";

function readHeaders({ headers }: JsonObject): Record<string, string> {
  const pairs = asArray(headers).map(asObject);
  return Object.fromEntries(pairs.map(({ name, value }) => [asString(name).toLowerCase(), asString(value)]));
}

const startsAsText = (bytes: Buffer): boolean =>
  !/[^\P{Cc}\t\r\n]|\ufffd/u.test(new TextDecoder().decode(bytes.subarray(0, 64), { stream: true }));

/** Exporters decompress a reply if they know its encoding, and browsers never decompress a request. */
function isStillCompressed(headers: Record<string, string>, saved: Buffer): boolean {
  return listEncodings(headers).length > 0 && !startsAsText(saved);
}

function findShortfall(part: JsonObject, content: JsonObject, saved: Buffer): SavedMessage["shortfall"] {
  const headers = readHeaders(part);
  // mitmproxy gives the compressed size, which for a short body is the larger one.
  const ofReply = asNumber(content.size) + Math.min(0, asNumber(content.compression) || 0);
  const isRequest = "method" in part;
  const ofRequest = headers["content-encoding"] ? 0 : Number(headers["content-length"]);
  const sent = isRequest ? ofRequest : ofReply;
  return saved.length < sent ? { saved: saved.length, sent } : undefined;
}

/** `part` is an entry's `request` or `response`, and `content` is its `postData` or `content`. */
export async function readMessage(
  part: JsonObject,
  content: JsonObject,
  { source, keepsText }: Exporter,
): Promise<SavedMessage> {
  const all: Record<string, string> = { "content-type": asString(content.mimeType), ...readHeaders(part) };
  // Playwright's word for a reply that has no content type.
  if (all["content-type"] === "x-unknown") all["content-type"] = "";
  const headers = Object.fromEntries(Object.entries(all).filter(([name]) => KEPT_HEADERS.includes(name)));
  const attached = asString(content._file);
  const inBase64 = content.encoding === "base64";
  let saved: Buffer = Buffer.from(asString(content.text), inBase64 ? "base64" : "utf8");
  try {
    if (attached) saved = await source.readAttached(attached);
  } catch (error) {
    const obstacle = `is in the file ${clip(attached, 100)}, which cannot be read: ${describeError(error)}`;
    return { message: { headers, body: saved }, obstacle };
  }

  if (isStillCompressed(all, saved)) {
    const message = {
      headers: { ...headers, "content-encoding": all["content-encoding"] ?? "" },
      body: saved,
    };
    const { damaged, obstacle } = decodeBody(message);
    return {
      message,
      obstacle: damaged ? `${obstacle}, since the exporter did not keep its bytes` : obstacle,
    };
  }
  const wasDecoded = !inBase64 && !keepsText && isUtf8(saved);
  const body = wasDecoded ? recoverBytes(saved.toString(), headers["content-type"] ?? "") : saved;
  return {
    message: { headers, body: body ?? saved },
    obstacle: body ? undefined : MISREAD,
    shortfall: findShortfall(part, content, saved),
  };
}
