import { once } from "node:events";
import { request as post } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { afterAll, expect, it } from "vitest";
import { cleanUp, conform, scratch, start, startRecorder } from "../support/cli.js";
import { har } from "../support/har.js";
import { build } from "../support/needs.js";
import { scriptedModel } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chat, chatText, completion, event, mockServer, NOTE_REQUEST, noteCall } from "../support/traffic.js";

afterAll(cleanUp);

async function serve(cwd, ...args) {
  const run = start(["serve", "--port", "0", ...args], { cwd });
  const [, url] = await run.waitFor(/client at (\S+)\/v1.*Ctrl-C/s);
  return Object.assign(run, { url });
}

const asking = (content, more) => ({ messages: [{ role: "user", content }], ...more });

describeWith([build(9222)], "conform serve on a real recording", () => {
  it("gives the same bytes on every API, and a fault to the official SDKs", async () => {
    const model = scriptedModel();
    const recorder = await startRecorder(["--", ...model.command(build(9222))]);
    const cued = await model.cue(recorder.url, NOTE_REQUEST, noteCall("    indented"));
    const short = { model: "scripted", stream: true, temperature: 0 };
    const requests = [
      ["chat/completions", cued],
      ["chat/completions", { ...cued, stream: true }],
      ["messages", { ...short, ...asking("Hi"), max_tokens: 2 }],
      ["responses", { ...short, input: "Hi", max_output_tokens: 2 }],
    ];
    async function ask(url, indent) {
      const replies = [];
      for (const [path, body] of requests) {
        const reply = await fetch(`${url}/v1/${path}`, {
          method: "POST",
          body: JSON.stringify(body, null, indent),
        });
        replies.push([reply.status, reply.headers.get("content-type"), await reply.text()]);
      }
      return replies;
    }
    const recorded = await ask(recorder.url);
    await recorder.waitFor(/^#4 /m);
    await recorder.stop();

    const server = await serve(recorder.cwd, "recordings");
    expect(await ask(server.url, 2)).toEqual(recorded);
    const client = new OpenAI({ baseURL: `${server.url}/v1`, apiKey: "none" });
    const { choices } = await client.chat.completions.stream(cued).finalChatCompletion();
    expect(choices[0].message.tool_calls[0].function.arguments).toBe('{"text":"   indented"}');
    expect((await client.models.list()).data.map(({ id }) => id)).toEqual(["scripted"]);
    expect(await (await fetch(`${server.url}/props`)).json()).toHaveProperty("chat_template");
    const anthropic = new Anthropic({ baseURL: server.url, apiKey: "none" });
    await expect(anthropic.messages.create({ ...requests[2][1], max_tokens: 3 })).rejects.toThrow(
      /#3.*max_tokens: recorded 2, received 3/s,
    );
    expect((await server.stop()).stdout).toContain("Answered 5 requests, and refused 1.");
  });
});

it("answers a repeated request in the recorded order, and shows how a stranger differs from the nearest", async () => {
  const long = "Tell me about the trains from Leiden to Delft on ";
  const exchange = (text, reply, status) => ({
    request: { ...asking(text), tools: undefined, user: "a" },
    reply,
    status,
  });
  const cwd = scratch({
    "t.har": har(
      exchange("Hi", "busy", 503),
      exchange("Hi", completion({ content: "Hello" })),
      exchange(`${long}Monday`, "{}"),
      exchange("Bye", "{}"),
    ),
  });
  const { url } = await serve(cwd, "t.har", "--ignore", "user");
  const statuses = [];
  for (const user of ["a", "b", undefined])
    statuses.push((await chat(url, { user, ...asking("Hi") })).status);
  expect(statuses).toEqual([503, 200, 200]);
  const miss = await chat(url, asking(`${long}Friday`));
  expect(miss.status).toBe(404);
  expect((await miss.json()).error).toMatchObject({
    nearest: "t.har#3",
    differences: [
      {
        path: "messages[0].content",
        recorded: expect.stringMatching(/^"….*on Monday"$/),
        received: expect.stringMatching(/Friday"$/),
      },
    ],
  });
  expect((await fetch(`${url}/v1/chat/completions`, { method: "POST", body: "{" })).status).toBe(404);
});

it("breaks off where the server did, and with --timing is no earlier", async () => {
  const PAUSE_MS = 300;
  const upstream = await mockServer(async (_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).write(event({ content: "a" }));
    await sleep(PAUSE_MS + 5);
    response.write(event({ content: "b" }), () => response.destroy());
  });
  const recorder = await startRecorder(["--upstream", upstream.url]);
  const request = asking("Go", { stream: true });
  await expect(chatText(recorder.url, request)).rejects.toThrow();
  await recorder.waitFor(/^#1 /m);
  await recorder.stop();

  const { url } = await serve(recorder.cwd, "recordings", "--timing");
  const started = performance.now();
  const [reply] = await once(
    post(`${url}/v1/chat/completions`, { method: "POST" }).end(JSON.stringify(request)),
    "response",
  );
  let text = "";
  await once(
    reply.on("data", (chunk) => {
      text += chunk;
    }),
    "error",
  );
  expect(text).toBe(event({ content: "a" }) + event({ content: "b" }));
  expect(performance.now() - started).toBeGreaterThan(PAUSE_MS);
});

it("streams again what --unstream had made a stream", async () => {
  const upstream = await mockServer((_, response) =>
    response.setHeader("content-type", "application/json").end(completion({ content: "Hi" })),
  );
  const recorder = await startRecorder(["--upstream", upstream.url, "--unstream"]);
  const request = asking("Go", { stream: true });
  const streamed = await chatText(recorder.url, request);
  await recorder.waitFor(/^#1 /m);
  await recorder.stop();
  expect(streamed).toMatch(/^data: /);
  expect(await chatText((await serve(recorder.cwd, "recordings")).url, request)).toBe(streamed);
});

it("refuses to start with nothing to serve", async () => {
  expect(await conform(["serve", "."])).toMatchObject({
    code: 2,
    stderr: "conform: no recorded exchange was found in .\n",
  });
});
