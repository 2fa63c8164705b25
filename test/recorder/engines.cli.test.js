// Which engine a server is taken for, and what a server that is not llama-server is spared.
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { identifyEngine } from "../../dist/engines/registry.js";
import { readRecording, record, run } from "../../dist/index.js";
import { har } from "../support/har.js";

const LLAMA_ADVICE = /-lv|--verbose|llama-server|--server-log/;
const REPLY = { choices: [{ message: { role: "assistant", content: "Hello." }, finish_reason: "stop" }] };
const PROPS = { build_info: "b1", chat_template: "T", default_generation_settings: { n_ctx: 64 } };

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "conform-engines-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** `answer` gives the status and the body of any route but chat, and is told whether recording has begun. */
async function recordTwo(answer, reply = REPLY) {
  const sideCalls = [];
  let started = false;
  const server = createServer((request, response) => {
    const [path] = request.url.split("?");
    const isChat = path === "/v1/chat/completions";
    if (started && !isChat) sideCalls.push(path);
    const [status, body] = isChat ? [200, reply] : answer(started);
    request.resume().on("end", () => response.writeHead(status).end(JSON.stringify(body)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const onExchange = vi.fn();
  const upstream = `127.0.0.1:${server.address().port}`;
  const traffic = await record({ upstream, out: temporaryFolder(), onExchange });
  started = true;
  const body = JSON.stringify({ messages: [{ role: "user", content: "Hi." }] });
  for (const _ of [1, 2])
    await (await fetch(`${traffic.baseURL}/chat/completions`, { method: "POST", body })).text();
  // A recorder that is stopped waits only a short while for evidence.
  await expect.poll(() => onExchange.mock.calls.length).toBe(2);
  await traffic.stop();
  const exchanges = [];
  for await (const exchange of readRecording(traffic.file)) exchanges.push(exchange);
  return { traffic, exchanges, sideCalls };
}

it.each([404, 200])("leaves a server alone that answers /props with an error and %i", async (status) => {
  const { traffic, exchanges, sideCalls } = await recordTwo(() => [status, { error: "no such route" }]);
  expect(sideCalls).toEqual([]);
  expect(exchanges.map(({ engine }) => engine)).toEqual(["generic", "generic"]);
  expect(traffic.coverage.text + exchanges[0].rawMissing).not.toMatch(LLAMA_ADVICE);
});

it.each([401, 503])("asks again a server that answered %i at the start", async (status) => {
  const { exchanges } = await recordTwo((started) => (started ? [200, PROPS] : [status, {}]));
  expect(exchanges.map(({ engine }) => engine)).toEqual(["llama.cpp", "llama.cpp"]);
  const described = identifyEngine(exchanges[0]).describe(exchanges[0].server, { withTools: true });
  expect(described).toEqual({ name: "llama.cpp", version: "b1", template: "T", contextSize: 64 });
});

it("finds out later that a locked server is another", async () => {
  const { exchanges, sideCalls } = await recordTwo((started) => [started ? 404 : 401, {}]);
  expect(exchanges.map(({ engine }) => engine)).toEqual(["generic", "generic"]);
  expect(sideCalls).not.toContain("/apply-template");
});

it("keeps the raw output that a reply carries through a gateway", async () => {
  const { exchanges } = await recordTwo(() => [404, {}], { ...REPLY, __verbose: { content: "Hello." } });
  expect(exchanges[0]).toMatchObject({ engine: "llama.cpp", raw: { text: "Hello." } });
});

it.each([
  [false, {}],
  [true, { timings: { predicted_n: 2 } }],
])(
  "gives an import llama-server's advice only if it shows that server's signs: %s",
  async (advised, signs) => {
    const file = join(temporaryFolder(), "traffic.har");
    writeFileSync(file, har({ reply: JSON.stringify({ ...REPLY, ...signs }) }));
    const { results } = await run({ paths: [file] });
    expect(results).toHaveLength(1);
    expect(LLAMA_ADVICE.test(JSON.stringify(results))).toBe(advised);
  },
);
