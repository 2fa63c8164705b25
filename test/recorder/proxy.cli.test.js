// The proxy's own duties, against an upstream whose every byte and pause the test controls.
import { once } from "node:events";
import { appendFileSync, readFileSync, statSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { gzipSync } from "node:zlib";
import { afterAll, expect, it } from "vitest";
import { brief, cleanUp, startRecorder } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import {
  chat,
  chatText,
  completion,
  event,
  exchangesIn,
  mockServer,
  NOTE_REQUEST,
  recordingsIn,
} from "../support/traffic.js";

afterAll(cleanUp);

const STREAM = { "content-type": "text/event-stream" };
const answering = (_, response) => response.end(completion({ content: "Hi" }));

async function inFrontOf(handle, options) {
  const upstream = await mockServer(handle);
  return Object.assign(await startRecorder(["--upstream", upstream.url], options), { upstream });
}

async function raw(url, options, body) {
  const [response] = await once(httpRequest(url, options).end(body), "response");
  return Object.assign(response, { body: Buffer.concat(await response.toArray()) });
}

it("passes any route through unchanged, and records only what asks a model", async () => {
  const bytes = Buffer.from([0, 255, 128, 10]);
  let seen;
  const recorder = await inFrontOf((request, response, body) => {
    seen = { method: request.method, url: request.url, odd: request.headers["x-odd"], body };
    response
      .writeHead(418, "Short and stout", [
        "X-Mixed-Case",
        "a",
        "Set-Cookie",
        "a=1",
        "Set-Cookie",
        "b=2",
        "Content-Length",
        "4",
      ])
      .end(body);
  });
  const response = await raw(
    `${recorder.url}/some/route?q=%20x`,
    { method: "PUT", headers: { "x-odd": "1" } },
    bytes,
  );
  expect(seen).toEqual({ method: "PUT", url: "/some/route?q=%20x", odd: "1", body: bytes });
  expect([response.statusCode, response.statusMessage, response.body]).toEqual([
    418,
    "Short and stout",
    bytes,
  ]);
  expect(response.rawHeaders.slice(0, 8)).toEqual([
    "X-Mixed-Case",
    "a",
    "Set-Cookie",
    "a=1",
    "Set-Cookie",
    "b=2",
    "Content-Length",
    "4",
  ]);
  await recorder.stop();
  expect(recordingsIn(recorder.folder)).toEqual([]);
});

it("leaves the other APIs alone under --unstream, and a reply that needs no repair under --repair", async () => {
  const upstream = await mockServer((_, response, body) => response.writeHead(200, STREAM).end(body));
  const recorder = await startRecorder(["--upstream", upstream.url, "--unstream", "--repair"]);
  const body = JSON.stringify({ ...NOTE_REQUEST, stream: true });
  const paths = ["/v1/messages", "/v1/responses"];
  for (const path of paths)
    expect(`${(await raw(recorder.url + path, { method: "POST" }, body)).body}`).toBe(body);
  await recorder.stop();
  expect(await exchangesIn(recorder.folder)).toMatchObject(
    paths.map((path) => ({ path, response: { body: Buffer.from(body) } })),
  );
});

it("forwards each chunk before the next exists, even in the middle of a character", async () => {
  const bytes = Buffer.from(`${event({ content: "é" })}${event({}, "stop")}data: [DONE]\n\n`);
  const cut = bytes.indexOf("é") + 1;
  let upstream;
  const recorder = await inFrontOf((_, response) => {
    upstream = response.writeHead(200, STREAM);
    upstream.write(bytes.subarray(0, cut));
  });
  const reader = (await chat(recorder.url, { ...NOTE_REQUEST, stream: true })).body.getReader();
  expect(Buffer.from((await reader.read()).value)).toEqual(bytes.subarray(0, cut));
  upstream.end(bytes.subarray(cut));
  await recorder.waitFor(/#1 ok +"é"/);
  const [{ response }] = await exchangesIn(recorder.folder);
  expect([response.body, response.chunks.map(([, size]) => size)]).toEqual([
    bytes,
    [cut, bytes.length - cut],
  ]);
});

it("keeps compressed and invalid bytes exactly, and reads through the compression", async () => {
  const reply = gzipSync(completion({ content: "Squeezed" }));
  const recorder = await inFrontOf((_, response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(reply),
  );
  const body = Buffer.concat([
    Buffer.from('\ufeff{"messages": [{"content": "'),
    Buffer.of(0xff),
    Buffer.from('"}]}'),
  ]);
  expect((await raw(`${recorder.url}/chat/completions`, { method: "POST" }, body)).body).toEqual(reply);
  await recorder.waitFor(/#1 ok +"Squeezed"/);
  expect(await exchangesIn(recorder.folder)).toMatchObject([
    { request: { body }, response: { body: reply } },
  ]);
});

it("hangs up on the server when the client leaves during the prefill", async () => {
  const leave = new AbortController();
  let closed;
  const recorder = await inFrontOf((_, response) => {
    closed = once(response, "close");
    leave.abort();
  });
  await expect(chat(recorder.url, NOTE_REQUEST, { signal: leave.signal })).rejects.toThrow();
  await closed;
  await recorder.waitFor(/#1 /);
  expect(await exchangesIn(recorder.folder)).toMatchObject([{ ending: "client-abort", response: null }]);
});

it("shows the client a stream that broke as broken, and a dead server as a 502", async () => {
  const recorder = await inFrontOf((_, response) =>
    response.writeHead(200, STREAM).write(event({ content: "Hal" }), () => response.destroy()),
  );
  await expect(chatText(recorder.url, { ...NOTE_REQUEST, stream: true })).rejects.toThrow();
  recorder.upstream.close();
  expect((await chat(recorder.url, NOTE_REQUEST)).status).toBe(502);
  await recorder.stop();
  const run = await libraryResults([recorder.folder]);
  expect(run.results.map((result) => [result.reply?.content, ...brief(result)])).toEqual([
    ["Hal", "server-error:server"],
    [undefined, "server-error:server"],
  ]);
});

it("keeps an unfinished exchange on Ctrl-C, marked as such", async () => {
  const recorder = await inFrontOf((_, response) =>
    response.writeHead(200, STREAM).write(event({ content: "Hal" })),
  );
  await (await chat(recorder.url, { ...NOTE_REQUEST, stream: true })).body.getReader().read();
  await recorder.stop();
  expect(await exchangesIn(recorder.folder)).toMatchObject([
    { ending: "interrupted", response: { body: Buffer.from(event({ content: "Hal" })) } },
  ]);
});

it("loses no finished exchange to SIGKILL or a torn line, and numbers on in the same folder", async () => {
  const first = await inFrontOf(answering);
  await chatText(first.url, NOTE_REQUEST);
  await first.waitFor(/#1 /);
  await first.stop("SIGKILL");
  appendFileSync(recordingsIn(first.folder)[0], '{"type":"exch');
  const second = await inFrontOf(answering, { cwd: first.cwd });
  await chatText(second.url, NOTE_REQUEST);
  await second.stop();
  const warnings = [];
  expect(
    (await exchangesIn(first.folder, (warning) => warnings.push(warning))).map(({ number }) => number).sort(),
  ).toEqual([1, 2]);
  expect(warnings).toEqual([expect.stringMatching(/\.jsonl:4: .*cut off or damaged/)]);
});

it("grows with the conversation, also where agents interleave and the prompt's start changes", async () => {
  const sizeOf = async (turns) => {
    const recorder = await inFrontOf(answering);
    const histories = [[], []];
    const sent = [];
    for (let turn = 0; turn < turns; turn++) {
      const history = histories[turn % 2];
      history.push(
        { role: "user", content: `Turn ${turn}: ${`${turn * 7919} `.padStart(9).repeat(60)}` },
        { role: "assistant", content: "The same answer as ever." },
      );
      sent.push({
        messages: [{ role: "system", content: `It is ${turn} o'clock.` }, ...history],
        tools: NOTE_REQUEST.tools,
      });
      await chatText(recorder.url, sent.at(-1));
    }
    await recorder.stop();
    expect((await exchangesIn(recorder.folder)).map(({ request }) => request.body.toString())).toEqual(
      sent.map((body) => JSON.stringify(body)),
    );
    return statSync(recordingsIn(recorder.folder)[0]).size;
  };
  expect(await sizeOf(200)).toBeLessThan(12 * (await sizeOf(20)));
});

it("prints a model's escape codes as text", async () => {
  const call = { id: "a", function: { name: "x\x1b[2J", arguments: "{\x9b}" } };
  const recorder = await inFrontOf((_, response) =>
    response.end(completion({ tool_calls: [call] }, "tool_calls")),
  );
  await chatText(recorder.url, NOTE_REQUEST);
  await recorder.waitFor(/^#1 /m);
  await recorder.stop();
  expect(recorder.stdout).toContain("x\\u001b[2J({\\u009b})");
  expect(readFileSync(recordingsIn(recorder.folder)[0], "utf8")).toMatch(
    /^\{"type":"recording","version":1,/,
  );
});
