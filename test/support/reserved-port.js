import { once } from "node:events";
import { connect, createServer } from "node:net";
import { atEnd } from "./cli.js";

/**
 * A port of loopback on which nothing listens. A connection stays open on it, so the system gives it to nobody who asks
 * for any free port, while a server that names it can have it.
 */
export async function reservedPort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const client = connect(port, "127.0.0.1");
  const [[accepted]] = await Promise.all([once(server, "connection"), once(client, "connect")]);
  server.close();
  atEnd(() => {
    client.destroy();
    accepted.destroy();
  });
  return port;
}

export const deadAddress = async () => `http://127.0.0.1:${await reservedPort()}`;
