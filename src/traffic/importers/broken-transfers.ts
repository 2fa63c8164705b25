// Who ended a transfer early, by the words in which mitmproxy and browsers say that it failed.
import type { Transfer } from "../../util/wire.js";

type TransferEnding = Pick<Transfer, "ending" | "error" | "sideUnknown">;

/** As a file gives them, such as `HTTP/1.1`. mitmproxy keeps the client's with the request, and the server's with the reply. */
export interface HttpVersions {
  request: string;
  response: string;
}

/** mitmproxy says these of either of its two connections, where that uses HTTP/2 or HTTP/3. */
const EITHER_SIDE = /^(?:stream (?:reset|closed) by client|peer closed connection$|HTTP\/[23] )/;
/** This is also how a client that has seen enough leaves. */
const ORDERLY = /\((?:CANCEL|NO_ERROR|H3_REQUEST_CANCELLED)\)|^peer closed|connection closed/;

const BY_CLIENT =
  /^client (?:disconnected|closed)|^connection killed|ERR_ABORTED|NS_BINDING_ABORTED|cancell?ed$/i;

const BY_SERVER = [
  // mitmproxy
  /^(?:server closed connection|unexpected server response|HTTP\/1 protocol error)|Connect call failed/,
  // Chromium
  /ERR_(?:INCOMPLETE_CHUNKED_ENCODING|INVALID_CHUNKED_ENCODING|CONTENT_LENGTH_MISMATCH|EMPTY_RESPONSE)/,
  /ERR_(?:CONNECTION_(?:RESET|CLOSED|REFUSED)|HTTP2_PROTOCOL_ERROR|CONTENT_DECODING_FAILED)/,
  // Firefox
  /NS_ERROR_(?:NET_(?:RESET|INTERRUPT|PARTIAL_TRANSFER)|CONNECTION_REFUSED)/,
];

const isHttp1 = (version: string): boolean => /^HTTP\/1/i.test(version);

export function explainFailure(error: string, versions: HttpVersions): TransferEnding {
  const byClient: TransferEnding = { ending: "client-abort" };
  const byServer: TransferEnding = { ending: "server-error", error };
  if (EITHER_SIDE.test(error)) {
    if (isHttp1(versions.request)) return { ...byServer, error: error.replace("by client", "by the server") };
    if (isHttp1(versions.response)) return byClient;
    return { ending: ORDERLY.test(error) ? "interrupted" : "server-error", error, sideUnknown: true };
  }
  if (BY_SERVER.some((words) => words.test(error))) return byServer;
  return BY_CLIENT.test(error) ? byClient : { ending: "interrupted", error, sideUnknown: true };
}
