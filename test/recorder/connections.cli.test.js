// Connections that come early, switch protocols, or fall behind.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { afterAll, describe, expect, it, vi } from "vitest";
import { record } from "../../dist/testing/index.js";
import { freePort } from "../../src/engines/server-process.ts";
import { atEnd, cleanUp, conform, scratch, start, startRecorder } from "../support/cli.js";
import {
  chat,
  chatText,
  completion,
  event,
  exchangesIn,
  mockServer,
  NOTE_REQUEST,
} from "../support/traffic.js";

afterAll(cleanUp);

const HI = completion({ content: "Hi" });
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  atEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

it.each([
  ["forwarded and recorded once the check is over", (check) => check.writeHead(404).end(), 200],
  ["refused if the recorder is stopped first", (_, run) => run.child.kill("SIGINT"), 503],
])("holds a request that comes while the server is being checked: it is %s", async (_, endCheck, status) => {
  let check;
  const upstream = createServer((request, response) => {
    if (request.url === "/v1/chat/completions") request.resume().on("end", () => response.end(HI));
    else if (check) response.writeHead(404).end();
    else check = response;
  });
  const [port, cwd] = [await freePort(), scratch({ "server.log": "" })];
  const flags = ["--upstream", await listening(upstream), "--server-log", "server.log"];
  const run = start(["record", "--port", `${port}`, ...flags], { cwd });
  await eventually(() => expect(check).toBeDefined());
  const request = httpRequest(`http://127.0.0.1:${port}/v1/chat/completions`, {
    method: "POST",
    headers: { expect: "100-continue" },
  });
  const answered = once(request, "response");
  await once(request, "continue");
  request.end(JSON.stringify(NOTE_REQUEST));
  endCheck(check, run);
  expect((await answered)[0].resume().statusCode).toBe(status);
  if (status !== 200) return;
  await run.stop();
  expect(await exchangesIn(`${cwd}/recordings`)).toMatchObject([{ response: { body: Buffer.from(HI) } }]);
});

describe("an upgrade", () => {
  const KEY = "dGhlIGtleSBvZiBhIHRlc3Q=";
  const accept = (key) => createHash("sha1").update(key).digest("base64");
  const upgrading = (url) =>
    httpRequest(url, {
      headers: { connection: "Upgrade", upgrade: "websocket", "sec-websocket-key": KEY },
    }).end();

  it("to a WebSocket carries bytes both ways, and a refusal reaches the client", async () => {
    const upstream = createServer((_, response) => response.writeHead(404).end());
    upstream.on("upgrade", ({ url, headers }, socket) => {
      if (url !== "/live?a=1") return socket.end("HTTP/1.1 403 Forbidden\r\nContent-Length: 2\r\n\r\nNo");
      const lines = ["HTTP/1.1 101 Switching Protocols", "Connection: Upgrade", "Upgrade: websocket"];
      socket.write(
        [...lines, `Sec-WebSocket-Accept: ${accept(headers["sec-websocket-key"])}`, "", "first,"].join(
          "\r\n",
        ),
      );
      socket.pipe(socket);
    });
    const recorder = await startRecorder(["--upstream", await listening(upstream)]);
    const [response, socket, head] = await once(upgrading(`${recorder.url}/live?a=1`), "upgrade");
    const echoed = Buffer.concat([head, ...(await socket.end("second").toArray())]);
    expect([response.headers["sec-websocket-accept"], `${echoed}`]).toEqual([accept(KEY), "first,second"]);
    const [refusal] = await once(upgrading(`${recorder.url}/other`), "response");
    expect([refusal.statusCode, (await refusal.toArray()).join("")]).toEqual([403, "No"]);

    await once(upgrading(`${recorder.url}/live?a=1`), "upgrade");
    expect(await recorder.stop()).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/WebSocket.*NOT recorded/),
    });
  });

  it("to HTTP/2 is declined, and its request is recorded", async () => {
    const upstream = await mockServer((_, response) => response.end(HI));
    const recorder = await startRecorder(["--upstream", upstream.url]);
    const headers = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "" };
    const bodies = ["short", "long ".repeat(100_000)].map((content) =>
      JSON.stringify({ messages: [{ content }] }),
    );
    for (const body of bodies) {
      const request = httpRequest(`${recorder.url}/v1/chat/completions`, { method: "POST", headers });
      const [response] = await once(request.end(body), "response");
      expect((await response.toArray()).join("")).toBe(HI);
    }
    await recorder.stop();
    expect((await exchangesIn(recorder.folder)).map(({ request }) => `${request.body}`)).toEqual(bodies);
  });
});

// No real model writes fast enough to fill the buffers between the recorder and a client.
const FLOODING_SERVER = `
const block = Buffer.alloc(2 ** 16, ":\\n");
require("node:http").createServer((request, response) => {
  if (request.url === "/die") process.kill(process.pid, "SIGKILL");
  console.error(request.url);
  request.on("data", (body) => console.error(String(body)));
  if (request.url !== "/v1/chat/completions") return request.on("end", () => response.end("{}"));
  response.writeHead(200, { "content-type": "text/event-stream" });
  const flood = () => {
    while (response.write(block));
    const stalled = setTimeout(() => console.error("0.00.000.001 W stalled"), 500);
    response.once("drain", () => flood(clearTimeout(stalled)));
  };
  flood();
}).listen(process.argv.at(-1), "127.0.0.1");`;

it.each([
  ["the server dies", (recorder) => fetch(`${recorder.url}/die`).catch(() => {}), "server-error"],
  ["the recorder is stopped", (recorder) => recorder.stop(), "interrupted"],
])("tells how a stream ended while its client was behind, when %s", async (_, end, ending) => {
  const cwd = scratch({ "llama-server.cjs": FLOODING_SERVER });
  const recorder = await startRecorder(["--", process.execPath, "llama-server.cjs"], { cwd });
  const request = httpRequest(`${recorder.url}/v1/chat/completions`, { method: "POST" });
  const [unread] = await once(request.end("{}"), "response");
  unread.on("error", () => {});
  await recorder.waitFor(/stalled/);
  await end(recorder);
  await recorder.ended;
  expect((await exchangesIn(recorder.folder)).map((exchange) => exchange.ending)).toEqual([ending]);
});

it("stores a break behind a slow client as the server's, also if conform did not start that server", async () => {
  let flood;
  const upstream = await mockServer((_, response, body) => {
    if (`${body}` !== "{}") return response.end(HI);
    flood = response.writeHead(200, { "content-type": "text/event-stream" });
    flood.write(Buffer.alloc(2 ** 25, ":\n"));
  });
  const recorder = await startRecorder(["--upstream", upstream.url]);
  const request = httpRequest(`${recorder.url}/v1/chat/completions`, { method: "POST" });
  (await once(request.end("{}"), "response"))[0].on("error", () => {});
  // Each of these gives the stream time to fill the buffers.
  for (let turn = 0; turn < 20; turn++) await chatText(recorder.url, NOTE_REQUEST);
  flood.destroy();
  await recorder.stop();
  const endings = (await exchangesIn(recorder.folder)).map(({ ending }) => ending);
  expect(endings.filter((ending) => ending !== "complete")).toEqual(["server-error"]);
});

describe("a stream with a conversation id", () => {
  const FIRST = event({ content: "Hal" });
  const REST = `${event({ content: "lo" }, "stop")}data: [DONE]\n\n`;

  it.each([
    ["is recorded to its end on a server that keeps it", true, REST, "complete"],
    ["is abandoned once the client has stopped it there", true, "", "client-abort"],
    ["is hung up on, on a server that does not keep it", false, undefined, "client-abort"],
  ])("and a client that leaves %s", async (_, keeps, rest, ending) => {
    let stream;
    let asked = false;
    const upstream = await mockServer(({ url }, response, body) => {
      if (url === "/v1/streams/lookup") {
        const kept = JSON.parse(body).conversation_ids.map((id) => ({ conversation_id: id }));
        asked = true;
        return keeps ? response.end(JSON.stringify(kept)) : response.writeHead(404).end();
      }
      if (url.startsWith("/v1/stream?")) return stream.end(rest, () => response.end(rest));
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      stream.write(FIRST);
    });
    const recorder = await startRecorder(["--upstream", upstream.url]);
    const { body } = await chat(recorder.url, NOTE_REQUEST, { headers: { "x-conversation-id": "c" } });
    const reader = body.getReader();
    await reader.read();
    await reader.cancel();
    await eventually(() => expect(asked).toBe(true));
    if (keeps) await fetch(`${recorder.url}/v1/stream?conv_id=c`, { method: rest ? "GET" : "DELETE" });
    await recorder.waitFor(/^#1 /m);
    expect(await exchangesIn(recorder.folder)).toMatchObject([
      { ending, response: { body: Buffer.from(FIRST + (rest ?? "")) } },
    ]);
  });

  it("stays complete where the server lets two with one id run side by side", async () => {
    const waiting = [];
    const upstream = await mockServer((_, response) => {
      if (waiting.push(response) === 2) for (const each of waiting) each.end(HI);
    });
    const recorder = await startRecorder(["--upstream", upstream.url]);
    await Promise.all(
      [1, 2].map(() => chatText(recorder.url, NOTE_REQUEST, { headers: { "x-conversation-id": "c" } })),
    );
    await recorder.stop();
    expect((await exchangesIn(recorder.folder)).map(({ ending }) => ending)).toEqual([
      "complete",
      "complete",
    ]);
  });
});

describe("an empty command", () => {
  it.each([
    [["--", ""], "the server's command is empty"],
    [["--server-log-cmd", ""], "--server-log-cmd is empty"],
    [["--server-log", ""], "--server-log is empty"],
  ])("is refused in %j", async (args, message) => {
    const upstream = args[0] === "--" ? [] : ["--upstream", (await mockServer()).url];
    const { code, stderr } = await conform(["record", "--port", "0", ...upstream, ...args]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  it.each([[[]], [[""]]])("is refused in record({ command: %j })", async (command) => {
    await expect(record({ command, out: scratch() })).rejects.toMatchObject({ name: "ConformError" });
  });
});
