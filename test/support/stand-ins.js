// Stand-ins for what lies between a server and the recorder: llama-swap, and the transports of a log.
import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { atEnd } from "./cli.js";
import { startServer } from "./scripted-model.js";

/**
 * Behaves as llama-swap does where the recorder can tell: one real server at a time, and any call that names a
 * model loads it. `models` has a `command` for each id, and may have `aliases` and a `filter` on chat requests.
 */
export async function swapStandIn(models, onLog = () => {}) {
  const loads = [];
  let running;
  let turn = Promise.resolve();
  const idOf = (name) => Object.keys(models).find((id) => id === name || models[id].aliases?.includes(name));

  async function load(id) {
    if (running?.id === id) return;
    const previous = running;
    running = { id, state: "starting" };
    await previous?.server.stop();
    loads.push(id);
    const { server, url } = await startServer(models[id].command);
    server.log.on("line", (line) => onLog(Buffer.from(`${line}\n`, "latin1")));
    running = { id, state: "ready", server, url };
  }

  async function forward(id, path, request, body, response) {
    await load(id);
    const [reply] = await once(
      httpRequest(running.url + path, { method: request.method }).end(body),
      "response",
    );
    await once(reply.pipe(response.writeHead(reply.statusCode, reply.headers)), "close");
  }

  const OWN_ROUTES = {
    "/running": () => ({
      running: [running].filter(Boolean).map(({ id, state }) => ({
        model: id,
        state,
        cmd: `# --special\n${models[id].command.map((word) => `'${word}'`).join("\n")}`,
      })),
    }),
    "/v1/models": () => ({
      data: Object.entries(models).map(([id, { aliases }]) => ({
        id,
        owned_by: "llama-swap",
        meta: { llamaswap: { aliases } },
      })),
    }),
  };

  const server = createServer(async (request, response) => {
    let body = Buffer.concat(await request.toArray());
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    if (pathname === "/health") return response.end("OK");
    if (OWN_ROUTES[pathname]) return response.end(JSON.stringify(OWN_ROUTES[pathname]()));
    const [, direct, path = request.url] = /^\/upstream\/([^/]+)(.*)/.exec(request.url) ?? [];
    const isChat = pathname === "/v1/chat/completions";
    const id = idOf(direct ?? (isChat ? JSON.parse(body).model : searchParams.get("model")));
    if (!id) return response.writeHead(404).end("no model");
    if (isChat && models[id].filter) body = JSON.stringify(models[id].filter(JSON.parse(body)));
    turn = turn.then(() => forward(id, path, request, body, response)).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  atEnd(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, loads };
}

const bytesAsText = (line) => Buffer.from(Buffer.from(line, "latin1").toString()).toString("latin1");
const journald = (prefix) => (line) =>
  /[^ \t\r]/.test(line) ? [prefix + line.replace(/[ \t\r]+$/, "")] : [];

/** What each transport makes of one line of a log, whose characters are its bytes. */
export const TRANSPORTS = {
  ssh: (line) => [line],
  "ssh -t": (line) => [`${line}\r`],
  // Docker's default log driver stores JSON, which cannot hold half a character.
  "docker logs": (line) => [bytesAsText(line)],
  "docker logs -t": (line) => [`2026-03-01T09:15:02.123456789Z ${bytesAsText(line)}`],
  "docker compose logs": (line) => [`\x1b[36mllama-1  | \x1b[0m${bytesAsText(line)}`, "db-1     | it's up"],
  "journalctl -a": journald("Mar 01 09:15:02 gpu-box llama-server[812]: "),
  "journalctl -a -o short-iso": journald("2026-03-01T09:15:02+0000 gpu-box llama-server[812]: "),
  "journalctl -a -o cat": journald(""),
};

export function through(transport, log) {
  const lines = log.toString("latin1").split("\n").slice(0, -1);
  return Buffer.from(
    lines.flatMap((line) => TRANSPORTS[transport](line).map((each) => `${each}\n`)).join(""),
    "latin1",
  );
}
