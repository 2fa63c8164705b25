// What the commands that serve until Ctrl-C share.
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { ConformError, describeError } from "../util/errors.js";

export const LOOPBACK = "127.0.0.1";

/** `serve` takes it too, so that an agent needs no other setting. */
export const RECORDER_PORT = 8090;

/** Any port, since a tunnel may lead here from another. */
const OWN_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i;

/** Serves while `work` runs. */
export async function serving(
  { host, port }: { host: string; port: number },
  listener: RequestListener,
  work: (address: string) => Promise<unknown>,
): Promise<void> {
  const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
    // A web page can point a name of its own at this machine, and would then count as our origin.
    if (host !== LOOPBACK || OWN_HOST.test(request.headers.host ?? "")) listener(request, response);
    else response.writeHead(403, { "content-type": "text/plain" }).end(`Use ${LOOPBACK} or localhost.\n`);
  });
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new ConformError(
      `cannot listen on ${host}:${port}: ${describeError(error)}. Choose another with --port`,
    );
  });
  try {
    await work(`http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}
