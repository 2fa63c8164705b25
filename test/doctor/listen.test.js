// `doctor --listen`, up to the point where the agent is known.

import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { beforeEach, describe, expect, it } from "vitest";
import { DIALECTS } from "../../src/apis/dialects.ts";
import { profileCases } from "../../src/cases/profiles/cases.ts";
import { describeAgent } from "../../src/diagnose/doctor/listen/heard-agent.ts";
import { listenForAgent } from "../../src/diagnose/doctor/listen/listen.ts";
import { doctor } from "../../src/diagnose/doctor.ts";
import { send } from "../../src/util/http.ts";
import { CLIENTS as SDKS } from "../apis/clients.js";
import { replaceSleep } from "../support/clock.js";

/** The listener's pauses last until the test ends them, so that it never closes under a slow request. */
let pauses;
beforeEach(() => {
  pauses = [];
  replaceSleep(() => new Promise((resolve) => pauses.push(resolve)));
});

async function endPause() {
  await expect.poll(() => pauses).toHaveLength(1);
  pauses.pop()();
}

async function listening(options = {}) {
  const stop = new AbortController();
  let heard;
  const url = await new Promise((onListening, reject) => {
    heard = listenForAgent({ port: 0, signal: stop.signal, onListening, ...options });
    heard.catch(reject);
  });
  return { url, heard, stop: () => stop.abort() };
}

const post = (url, path, body, headers) => send(new URL(url), path, { body: JSON.stringify(body), headers });
const firstRequest = (client) => profileCases(client)[0].request;
const CHAT = {
  messages: [{ role: "user", content: "Go." }],
  tools: [{ type: "function", function: { name: "look", parameters: { type: "object" } } }],
};

describe("the listener", () => {
  it.for(Object.keys(DIALECTS))("answers on the %s API with a sentence and no call", async (api) => {
    const { url, stop } = await listening();
    const { path, decodeReply } = DIALECTS[api];
    const request = SDKS[api]?.request("Go.") ?? CHAT;
    for (const stream of [false, true]) {
      const sent = { ...request, stream, tool_choice: undefined };
      const { attempt } = decodeReply(await post(url, path, sent), sent);
      expect(attempt.failure).toBeUndefined();
      expect(attempt.breaches ?? []).toEqual([]);
      expect(attempt.reply).toMatchObject({ content: expect.stringContaining("conform"), calls: [] });
    }
    stop();
  });

  it.for(Object.keys(SDKS))("is understood by the SDK of the %s API", async (api) => {
    const { url, stop } = await listening();
    const { request, whole, streamed } = SDKS[api];
    for (const ask of [whole, streamed])
      expect(JSON.stringify(await ask(url, request("Go.")))).toContain("nothing to do");
    stop();
  });

  it("waits past a request without tools, keeps one of each kind, and then frees its port", async () => {
    const steps = [];
    const { url, heard } = await listening({ onStep: (step) => steps.push(step) });
    const title = { messages: CHAT.messages };
    await post(url, "/v1/chat/completions", title);
    await endPause();
    for (const request of [CHAT, CHAT, title])
      await post(url, "/v1/chat/completions", request, { "user-agent": "heron/2.0 OpenAI/JS" });
    await endPause();
    const { subject, requests } = await heard;
    expect(steps).toHaveLength(1);
    expect(subject).toBe("heron");
    expect(requests.map(({ data }) => data.request)).toEqual([CHAT, title]);
    expect((await send(new URL(url), "/v1/models")).errorCode).toBe("ECONNREFUSED");
  });

  it("ends with an error for an agent that keeps urging the model on", async () => {
    const { url, stop } = await listening();
    const messages = [...CHAT.messages];
    const statuses = [];
    for (let turn = 0; turn < 3; turn++) {
      const { response } = await post(url, "/v1/chat/completions", { ...CHAT, messages });
      statuses.push(response.status);
      messages.push(JSON.parse(response.body).choices?.[0].message, ...CHAT.messages);
    }
    expect(statuses).toEqual([200, 200, 400]);
    stop();
  });

  it("refuses another host's name, an unknown route and a broken body, and listens on", async () => {
    const warnings = [];
    const { url, stop } = await listening({ warn: (text) => warnings.push(text) });
    const foreign = httpRequest(`${url}/v1/models`, { headers: { host: "elsewhere.example" } }).end();
    expect((await once(foreign, "response"))[0].statusCode).toBe(403);
    expect((await post(url, "/v1/completions", CHAT)).response.status).toBe(404);
    expect((await send(new URL(url), "/v1/messages", { body: "{" })).response.status).toBe(400);
    expect(warnings).toEqual([expect.stringContaining("/v1/completions"), expect.stringContaining("JSON")]);
    expect((await send(new URL(url), "/v1/models")).response.status).toBe(200);
    await expect(listening({ port: Number(new URL(url).port) })).rejects.toThrow("--port");
    stop();
  });
});

it("refuses --port without --listen, since it is not the server's", async () => {
  await expect(doctor({ port: 1, command: ["no-such-server"] })).rejects.toThrow(
    "conform doctor http://127.0.0.1:1",
  );
});

describe("an agent that was heard", () => {
  const hear = (request, headers) => describeAgent([{ api: "chat", headers, request }], []);

  it.for([
    [{ "user-agent": "heron-cli/1.2 (linux)" }, "heron-cli"],
    [{ "user-agent": "OpenAI/JS 6.0.0", "x-title": "Heron Code" }, "Heron Code"],
    [{ "user-agent": "OpenAI/Python 2.0.0" }, "your agent"],
    [{ "user-agent": "ai-sdk-openai-compatible/3.0.0" }, "your agent"],
    [{ "user-agent": "../../x/1" }, "your agent"],
    [{}, "your agent"],
  ])("with the headers %j is called %s", ([headers, subject]) => {
    expect(hear(CHAT, headers)).toMatchObject({ subject, profiled: undefined });
  });

  it.for(["hermes", "cline"])("is known as %s by its tools, under its library's user-agent", (client) => {
    expect(hear(firstRequest(client), { "user-agent": "OpenAI/Python 2.0.0" })).toMatchObject({
      subject: client,
      profiled: client,
    });
    expect(hear(firstRequest(client), { "user-agent": "heron/1" }).subject).toBe("heron");
  });

  it("gets its profile's later turns after its own prompt, if it has the profile's tools", () => {
    const headers = { "user-agent": "opencode/9.0.0" };
    const { requests } = hear({ ...firstRequest("opencode"), messages: CHAT.messages }, headers);
    const loop = requests.find(({ data }) => data.id === "opencode/tool-loop").data.request;
    expect(loop.messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "assistant", "tool"]);
    expect(hear(CHAT, headers).requests.map(({ data }) => data.id)).toEqual(["opencode/first-request"]);
  });
});
