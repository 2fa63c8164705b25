// What our small HTTP servers share.
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { ConformError, describeError } from "./errors.js";
import { bracketed, checkHostsOf } from "./host-check.js";
import { stringifyJson } from "./json.js";

export const LOOPBACK = "127.0.0.1";

/** `serve` and `doctor --listen` take it too, so that an agent needs no other setting. */
export const RECORDER_PORT = 8090;

/** Serves while `work` runs. */
export async function serving<T>(
  { host, port }: { host: string; port: number },
  listener: RequestListener,
  work: (address: string) => Promise<T>,
): Promise<T> {
  const server = createServer({ keepAliveTimeout: 120_000 });
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new ConformError(
      `cannot listen on ${host}:${port}: ${describeError(error)}. Choose another with --port`,
    );
  });
  const acceptsHost = checkHostsOf(server);
  server.on("request", (request, response) => {
    if (acceptsHost(request)) listener(request, response);
    else response.writeHead(403, { "content-type": "text/plain" }).end(`Use ${LOOPBACK} or localhost.\n`);
  });
  try {
    return await work(`http://${bracketed(host)}:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

/** Undefined for a body past the limit. Its rest is dropped, so that the client can read a refusal. */
export async function readBodyWithin(
  incoming: IncomingMessage,
  maxBytes: number,
): Promise<Buffer | undefined> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of incoming.iterator({ destroyOnReturn: false })) {
    size += part.length;
    if (size > maxBytes) break;
    parts.push(part);
  }
  incoming.resume();
  return size > maxBytes ? undefined : Buffer.concat(parts);
}

export function sendJson(outgoing: ServerResponse, status: number, value: unknown): void {
  outgoing.writeHead(status, { "content-type": "application/json" }).end(stringifyJson(value));
}
