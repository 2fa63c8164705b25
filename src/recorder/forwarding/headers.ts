// The heads of messages. Headers pass as flat lists of names and values, which keeps their order and their letter case.
import type { IncomingMessage, ServerResponse } from "node:http";
import { describeError } from "../../util/errors.js";
import { displayUrl } from "../../util/http.js";
import type { Rewriter } from "../rewriting/edits.js";

/** These describe one connection, not the message. */
const HOP_HEADERS = new Set([
  "connection",
  "expect",
  "host",
  "keep-alive",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "upgrade",
]);

export const pathOf = ({ url = "/" }: IncomingMessage): string => url.replace(/\?.*/s, "");

export const explainNoReply = (upstream: URL, error: Error): string =>
  `conform got no reply from ${displayUrl(upstream)}: ${describeError(error)}`;

export function headersWithout(names: string[], { rawHeaders }: IncomingMessage): string[] {
  return rawHeaders.filter((_, index) => {
    const name = rawHeaders[index & ~1]?.toLowerCase() ?? "";
    return !HOP_HEADERS.has(name) && !names.includes(name);
  });
}

/** The headers that the upstream's address calls for. */
export function addressHeaders({ host, username, password }: URL, { headers }: IncomingMessage): string[] {
  if (!username || headers.authorization) return ["Host", host];
  const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  return ["Host", host, "Authorization", `Basic ${credentials}`];
}

export function writeReplyHead(reply: IncomingMessage, outgoing: ServerResponse, rewriter?: Rewriter): void {
  const { status, contentType } = rewriter ?? {};
  const dropped = [
    "transfer-encoding",
    ...(rewriter ? ["content-length"] : []),
    ...(contentType ? ["content-type"] : []),
  ];
  const headers = [...headersWithout(dropped, reply), ...(contentType ? ["Content-Type", contentType] : [])];
  outgoing.writeHead(status ?? reply.statusCode ?? 502, status ? undefined : reply.statusMessage, headers);
}
