// The request or the reply of an archive's entry, as near to the wire as the exporter has left it.
import { isUtf8 } from "node:buffer";
import { decodeBody } from "../../apis/body.js";
import { listEncodings } from "../../apis/compression.js";
import { describeError } from "../../util/errors.js";
import { asNumber, asString, type JsonObject, objectsIn } from "../../util/json.js";
import { clip } from "../../util/text.js";
import type { WireMessage } from "../../util/wire.js";
import { KEY_HEADERS } from "../echoed-keys.js";
import { encodeAs, type Habits, meansUtf8 } from "./har-exporters.js";
import type { HarSource } from "./har-sources.js";

export interface SavedMessage {
  message: WireMessage;
  /** Why its body is not what was sent. It completes a sentence that begins with "The body". */
  obstacle?: string;
  /** Where the file says that more was sent than it holds. */
  shortfall?: { saved: number; sent: number };
}

export interface Exporter extends Habits {
  source: HarSource;
}

const KEPT_HEADERS = ["content-type", "server", "user-agent", "anthropic-version", ...KEY_HEADERS];
const MISREAD =
  "cannot be restored from the wrong charset in which this exporter reads a body that names none";

const explainUndecoded = (encoding: string): string =>
  `is not text. It was sent in the encoding "${clip(encoding, 40)}", which the exporter may not know`;

function readHeaders({ headers }: JsonObject): Record<string, string> {
  const pairs = objectsIn(headers);
  return Object.fromEntries(pairs.map(({ name, value }) => [asString(name).toLowerCase(), asString(value)]));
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

function asCompressed(message: WireMessage): SavedMessage {
  const { damaged, obstacle } = decodeBody(message);
  return { message, obstacle: damaged ? `${obstacle}, since the exporter did not keep its bytes` : obstacle };
}

/** `part` is an entry's `request` or `response`, and `content` is its `postData` or `content`. */
export async function readMessage(
  part: JsonObject,
  content: JsonObject,
  { source, charset, decompressesRequests }: Exporter,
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

  const side = "method" in part ? "request" : "response";
  const isEncoded = listEncodings(all).length > 0;
  const encoding = all["content-encoding"] ?? "";
  if (isEncoded && side === "request" && !decompressesRequests)
    return asCompressed({ headers: { ...headers, "content-encoding": encoding }, body: saved });

  const misreadAs = inBase64 || meansUtf8(headers["content-type"] ?? "") ? undefined : charset[side];
  const body = misreadAs ? encodeAs(misreadAs, saved.toString()) : saved;
  // Where the exporter had no hand in them, bytes that are no text are the sender's doing.
  if (body && (isUtf8(body) || !(misreadAs || isEncoded)))
    return { message: { headers, body }, shortfall: findShortfall(part, content, saved) };
  return { message: { headers, body: saved }, obstacle: isEncoded ? explainUndecoded(encoding) : MISREAD };
}
