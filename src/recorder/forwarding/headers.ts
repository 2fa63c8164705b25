// Headers pass as flat lists of names and values, which keeps their order and their letter case.
import type { IncomingMessage } from "node:http";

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
