import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it } from "vitest";
import { connectionPool, send } from "../../src/util/http.ts";

it("sends a side call again if it waited for a connection that the server then closed", async () => {
  // As llama-server does after an error, it drops a connection that it had not said it would close.
  const used = new WeakSet();
  const server = createServer(({ socket }, response) => {
    if (used.has(socket)) socket.destroy();
    else response.end();
    used.add(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = new URL(`http://127.0.0.1:${server.address().port}`);
  const pool = connectionPool(url, { maxSockets: 1 });
  const transfers = await Promise.all([1, 2, 3].map(() => send(url, "/props", { pool })));
  server.close().closeAllConnections();
  expect(transfers.map(({ ending }) => ending)).toEqual(["complete", "complete", "complete"]);
});
