// What the commands that serve until Ctrl-C share.
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { ConformError, describeError } from "../util/errors.js";
import { bracketed, checkHostsOf } from "../util/host-check.js";

export const LOOPBACK = "127.0.0.1";

/** `serve` takes it too, so that an agent needs no other setting. */
export const RECORDER_PORT = 8090;

/** Serves while `work` runs. */
export async function serving(
  { host, port }: { host: string; port: number },
  listener: RequestListener,
  work: (address: string) => Promise<unknown>,
): Promise<void> {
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
    await work(`http://${bracketed(host)}:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}
