// The proxy that stores nothing, the recorder's cap, and the adapters that change a reply, through the clients' own SDKs.
import { readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { Ollama } from "ollama";
import { afterAll, describe, expect, it } from "vitest";
import { dialectOfExchange } from "../../src/apis/dialects.ts";
import { REPLY_SHAPES } from "../../src/apis/shapes.ts";
import { proxy, record } from "../../src/index.ts";
import { atEnd, cleanUp, scratch, start } from "../support/cli.js";
import {
  chat,
  chatText,
  completion,
  exchangesIn,
  mockServer,
  NOTE_REQUEST,
  noteCall,
  recordingsIn,
} from "../support/traffic.js";
import { APIS, ask, SDKS, user } from "./sdks.js";

afterAll(cleanUp);

const EMPTY = { content: "\n", reasoning: "Let me think.", calls: [], finishReason: "stop" };
const ANSWER = { ...EMPTY, content: "Done." };
const calling = (args) => ({ ...EMPTY, content: "", calls: [{ id: "c1", name: "plan", arguments: args }] });
const PLAN = {
  name: "plan",
  parameters: { type: "object", properties: { description: { type: "string" } } },
};

/** A real model cannot be made to answer one request in several ways. */
async function serverWith(...replies) {
  const requests = [];
  const { url } = await mockServer(({ url: path }, response, body) => {
    const request = JSON.parse(body);
    const reply = replies[Math.min(requests.push(request), replies.length) - 1];
    const { frames, writeWhole, finishStream, createFilter } = REPLY_SHAPES[dialectOfExchange({ path }).api];
    response.setHeader("content-type", request.stream ? frames.contentType : "application/json");
    if (!request.stream) return response.end(JSON.stringify(writeWhole(reply, {}, request)));
    const events = finishStream({ reply, rest: reply, sent: [], held: [], request });
    const filter = createFilter?.(new Map());
    const complete = events.flatMap((event) => filter?.event(event) ?? event);
    response.end(complete.map(frames.write).join("") + frames.end);
  });
  return { url, requests };
}

async function behind(starter, options, ...replies) {
  const server = await serverWith(...replies);
  const running = await starter({ upstream: server.url, ...options });
  atEnd(running.stop);
  return { ...running, requests: server.requests };
}

async function askOllama(host, mode) {
  const request = { model: "m", messages: [user("Go.")], tools: [{ type: "function", function: PLAN }] };
  const reply = await new Ollama({ host }).chat({ ...request, stream: mode === "streamed" });
  const parts = [];
  for await (const { message } of mode === "streamed" ? reply : [reply]) parts.push(message);
  const calls = parts
    .flatMap(({ tool_calls = [] }) => tool_calls)
    .map((call) => ({ input: call.function.arguments }));
  return { content: parts.map(({ content }) => content).join(""), calls };
}

const WAYS = [...APIS, "ollama"].flatMap((api) => ["whole", "streamed"].map((mode) => [api, mode]));

describe.each(WAYS)("on the %s API, %s", (api, mode) => {
  const askOnce = (url) =>
    api === "ollama" ? askOllama(url, mode) : ask(api, url, SDKS[api].request([user("Go.")], [PLAN]), mode);

  it("retry-empty asks again until there is an answer, twice at most, and never after a call", async () => {
    const replies = [EMPTY, EMPTY, ANSWER, calling("{}"), EMPTY];
    const { url, requests } = await behind(proxy, { adapt: ["retry-empty"] }, ...replies);
    expect((await askOnce(url)).content).toBe("Done.");
    expect(requests).toEqual([requests[0], requests[0], requests[0]]);
    expect((await askOnce(url)).calls).toHaveLength(1);
    expect(requests).toHaveLength(4);
    expect((await askOnce(url)).content.trim()).toBe("");
    expect(requests).toHaveLength(7);
  });

  it("rename-parameters gives the client its own names", async () => {
    const { url, requests } = await behind(
      proxy,
      { adapt: ["rename-parameters"] },
      calling('{"description_":"a"}'),
      ANSWER,
    );
    expect((await askOnce(url)).calls).toMatchObject([{ input: { description: "a" } }]);
    expect(JSON.stringify(requests[0].tools)).toContain('"description_":');
    expect((await askOnce(url)).content).toBe("Done.");
  });
});

describe("retry-empty", () => {
  it("leaves a reply that a token limit cut off, and one that repair finds a call in", async () => {
    const messages = [
      completion({ content: "", reasoning_content: "Hm" }, "length"),
      completion({ content: "", reasoning_content: noteCall("hi") }),
    ];
    let asked = 0;
    const server = await mockServer((_, response) => response.end(messages[asked++]));
    const { url, stop } = await proxy({ upstream: server.url, adapt: ["retry-empty"], repair: true });
    atEnd(stop);
    expect(await chatText(url, NOTE_REQUEST)).toBe(messages[0]);
    expect(await chatText(url, NOTE_REQUEST)).toContain('"tool_calls"');
    expect(asked).toBe(2);
  });

  it.each([
    ["a refusal", "chat/completions", completion({ content: null, refusal: "No." })],
    [
      "a call that the server ran itself",
      "responses",
      JSON.stringify({
        object: "response",
        status: "completed",
        output: [{ type: "mcp_call", id: "m1", name: "send_mail", arguments: "{}", status: "completed" }],
      }),
    ],
  ])("does not ask again after %s", async (_, route, reply) => {
    let asked = 0;
    const server = await mockServer((_, response) => {
      asked++;
      response.end(reply);
    });
    const { url, stop } = await proxy({ upstream: server.url, adapt: ["retry-empty"] });
    atEnd(stop);
    const body = JSON.stringify(route === "responses" ? { input: "Go." } : NOTE_REQUEST);
    expect(await (await fetch(`${url}/v1/${route}`, { method: "POST", body })).text()).toBe(reply);
    expect(asked).toBe(1);
  });

  it("is seen in a recording", async () => {
    const out = scratch();
    const { url, stop } = await behind(record, { adapt: ["retry-empty"], out }, EMPTY, ANSWER);
    await chatText(url, NOTE_REQUEST);
    await stop();
    const [first, second] = await exchangesIn(out);
    expect(first).toMatchObject({ withheld: true, replyChanges: [{ adapter: "retry-empty" }] });
    expect(second.withheld).toBeUndefined();
  });
});

it("rename-parameters leaves a request for several choices as it is", async () => {
  const { url, requests } = await behind(proxy, { adapt: ["rename-parameters"] }, ANSWER);
  const request = { ...SDKS.chat.request([user("Go.")], [PLAN]), n: 2 };
  await chatText(url, request);
  expect(requests).toEqual([request]);
});

it("conform proxy writes nothing, and prints only what it changed or saw fail", async () => {
  const server = await serverWith(ANSWER, { ...ANSWER, content: noteCall("hi") }, ANSWER);
  const run = start(["proxy", "--port", "0", "--repair", "--upstream", server.url]);
  const [, url] = await run.waitFor(/client at (\S+)\/v1.*Ctrl-C/s);
  for (const _ of [1, 2, 3]) await chatText(url, NOTE_REQUEST);
  await run.waitFor(/repaired: the client got post_note/);
  const { code, stdout } = await run.stop();
  expect(stdout.match(/^#\d+/gm)).toEqual(["#2"]);
  expect([code, readdirSync(run.cwd)]).toEqual([0, []]);
});

describe("a folder of recordings", () => {
  const OLD = "20200101-000000-abcd.jsonl";

  async function recordMuch(options) {
    const out = scratch({ [OLD]: "", "kept.jsonl": "" });
    const { url, stop } = await behind(record, { out, ...options }, ANSWER);
    for (let turn = 0; turn < 40; turn++) {
      const noise = Buffer.from(crypto.getRandomValues(new Uint8Array(30_000))).toString("hex");
      await (await chat(url, { messages: [user(noise)] })).text();
    }
    await stop();
    const size = recordingsIn(out).reduce((sum, name) => sum + statSync(join(out, basename(name))).size, 0);
    return { out, size, names: readdirSync(out) };
  }

  it("stays under its cap, and keeps the newest exchanges whole and the files that the user has named", async () => {
    const { out, size, names } = await recordMuch({ maxSize: 1 });
    expect(size).toBeLessThanOrEqual(2 ** 20);
    expect([names.includes("kept.jsonl"), names.includes(OLD)]).toEqual([true, false]);
    rmSync(join(out, "kept.jsonl"));
    const numbers = (await exchangesIn(out, expect.unreachable))
      .map(({ number }) => number)
      .sort((a, b) => b - a);
    expect(numbers.slice(0, 8)).toEqual([40, 39, 38, 37, 36, 35, 34, 33]);
  });

  it("loses nothing without a cap", async () => {
    const { size, names } = await recordMuch({});
    expect(size).toBeGreaterThan(2 * 2 ** 20);
    expect(names).toContain(OLD);
  });
});
