// The other end of relay.c. Each server runs for as long as the Windows process that asked for it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { atEnd } from "../support/cli.js";
import { fromWindows } from "./wine.js";

const END_OF_WORDS = "\0\x04\0";

export async function startRelay(program) {
  const running = new Set();
  function serve(socket, [cwd, ...args]) {
    const server = spawn(program, args, { cwd, stdio: ["ignore", "pipe", "pipe"] });
    running.add(server);
    for (const output of [server.stdout, server.stderr]) output.on("data", (chunk) => socket.write(chunk));
    socket.on("close", () => server.kill("SIGKILL"));
    server.on("close", () => running.delete(server) && socket.end());
  }
  const relay = createServer((socket) => {
    let asked = "";
    socket.on("error", () => {});
    socket.setEncoding("utf8").on("data", (text) => {
      asked += text;
      if (asked.endsWith(END_OF_WORDS))
        serve(socket, asked.slice(0, -END_OF_WORDS.length).split("\0").map(fromWindows));
    });
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  function endServers() {
    for (const server of running) server.kill("SIGKILL");
  }
  atEnd(() => relay.close() && endServers());
  return { env: { RELAY_PORT: String(relay.address().port) }, running, endServers };
}
