// Requests to switch protocols. A WebSocket is passed through, and any other such wish is declined.
import type { IncomingMessage, Server } from "node:http";
import type { Duplex } from "node:stream";
import { openRequest } from "../../util/http.js";
import { addressHeaders, explainNoReply, headersWithout } from "./headers.js";

export const asksForWebSocket = ({ headers }: IncomingMessage): boolean =>
  headers.upgrade?.toLowerCase() === "websocket";

function headOf(firstLine: string, headers: string[]): Buffer {
  const lines = headers.flatMap((name, index) => (index % 2 === 0 ? `${name}: ${headers[index + 1]}` : []));
  return Buffer.from([firstLine, ...lines, "", ""].join("\r\n"), "latin1");
}

const statusLine = ({ statusCode, statusMessage }: IncomingMessage): string =>
  `HTTP/1.1 ${statusCode} ${statusMessage}`;

/**
 * Gives the connection back to the server, with the same request but for its `Upgrade`.
 * Java's client offers HTTP/2 in this way with each request, and those must be recorded like any other.
 */
export function declineUpgrade(
  server: Server,
  incoming: IncomingMessage,
  socket: Duplex,
  rest: Buffer,
): void {
  const { method, url, httpVersion, rawHeaders } = incoming;
  const headers = rawHeaders.filter((_, index) => rawHeaders[index & ~1]?.toLowerCase() !== "upgrade");
  socket.unshift(Buffer.concat([headOf(`${method} ${url} HTTP/${httpVersion}`, headers), rest]));
  server.emit("connection", socket);
}

export function refuseUpgrade(client: Duplex, status: string, message: string): void {
  client.resume().end(`${headOf(`HTTP/1.1 ${status}`, ["Connection", "close"])}${message}`);
}

/** Joins the client to the server, if that agrees to switch. Otherwise the client gets the server's refusal. */
export function tunnel(upstream: URL, incoming: IncomingMessage, client: Duplex, clientRest: Buffer): void {
  const upgrade = ["Connection", "Upgrade", "Upgrade", incoming.headers.upgrade ?? ""];
  const request = openRequest(upstream, incoming.url ?? "/", {
    method: incoming.method,
    headers: [...addressHeaders(upstream, incoming), ...headersWithout([], incoming), ...upgrade],
  });
  client.on("close", () => request.destroy());
  request.on("upgrade", (reply, server, serverRest) => {
    client.write(Buffer.concat([headOf(statusLine(reply), reply.rawHeaders), serverRest]));
    server.write(clientRest);
    server.on("error", () => client.destroy());
    client.on("close", () => server.destroySoon());
    client.pipe(server).pipe(client);
  });
  request.on("response", (reply) => {
    const headers = [...headersWithout(["transfer-encoding"], reply), "Connection", "close"];
    client.write(headOf(statusLine(reply), headers));
    reply.on("error", () => client.destroy()).pipe(client.resume());
  });
  request.on("error", (error) => refuseUpgrade(client, "502 Bad Gateway", explainNoReply(upstream, error)));
  request.end();
}
