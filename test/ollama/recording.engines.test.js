import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { Ollama } from "ollama";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { atEnd, brief, cleanUp, conform, results, scratch, start, startRecorder } from "../support/cli.js";
import { describeWith } from "../support/suite.js";
import { exchangesIn, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { GO_TEMPLATE, NEWER, OLDER, QWEN_CODER, startOllama } from "./support.js";

afterAll(cleanUp);

const CHAT = "/v1/chat/completions";
const SPLIT = "née 🌱";
const UNPARSABLE = "<function=";
const THOUGHT_CALL = `<think>Hm, ${SPLIT}.</think><tool_call>\n{"name": "post_note", "arguments": {"text": "${SPLIT}"}}\n</tool_call>`;

const post = (url, path, request) => fetch(url + path, { method: "POST", body: JSON.stringify(request) });
const outcome = (result) => (result.status === "fail" ? brief(result) : result.status);

async function judge(recorder) {
  await recorder.stop();
  return (await results([recorder.folder])).results;
}

/** All that a client gets, apart from what differs between any two replies. */
async function observe(response) {
  const changing = /^(?:id|created(?:_at)?|\w+_duration)$/;
  const lines = (await response.text()).split("\n").filter(Boolean);
  const read = (line) =>
    line === "data: [DONE]"
      ? line
      : JSON.parse(line.replace(/^data: /, ""), (key, value) => (changing.test(key) ? 0 : value));
  return {
    status: response.status,
    type: response.headers.get("content-type").split(";")[0],
    lines: lines.map(read),
  };
}

describeWith([NEWER], "recording Ollama", () => {
  let ollama;
  let coder;
  let templated;
  beforeAll(async () => {
    ollama = await startOllama();
    coder = await ollama.addModel(QWEN_CODER);
    templated = await ollama.addModel({ template: GO_TEMPLATE }, { format: "hermes" });
  });
  const attach = (...flags) => startRecorder(["--upstream", ollama.url, ...flags]);
  const launch = (binary, ...flags) =>
    startRecorder([...flags, "--", binary.path, "serve"], {
      env: { HOME: scratch(), OLLAMA_MODELS: ollama.models, OLLAMA_NO_CLOUD: "1", OLLAMA_NOPRUNE: "1" },
    });
  const noting = (api, text, fields) => coder.cue(api, { ...NOTE_REQUEST, ...fields }, noteCall(text));

  it("takes the official client from a recording to a case that replays, and serves it again", async () => {
    const first = await noting("ollama", SPLIT);
    async function converse(host) {
      const client = new Ollama({ host });
      const { message } = await client.chat(first);
      const result = { role: "tool", tool_name: "post_note", content: "Posted." };
      const next = await coder.cue(
        "ollama",
        { ...NOTE_REQUEST, messages: [...first.messages, message, result] },
        "Done.",
      );
      let answer = "";
      for await (const part of await client.chat({ ...next, stream: true })) answer += part.message.content;
      const { capabilities } = await client.show({ model: coder.name });
      return [message.tool_calls[0].function.arguments, answer, capabilities, await client.version()];
    }
    const recorder = await launch(NEWER);
    expect(recorder.stdout).toContain(`OLLAMA_HOST=${recorder.url}`);
    const heard = await converse(recorder.url);
    expect(heard).toEqual([{ text: SPLIT }, "Done.", ["completion", "tools"], { version: "0.24.0" }]);
    expect(await judge(recorder)).toMatchObject([
      { status: "pass", format: "qwen3-coder", raw: noteCall(SPLIT), findings: [] },
      { status: "pass", format: "qwen3-coder", raw: "Done." },
    ]);

    const cwd = scratch();
    await conform(["promote", recorder.folder], { cwd });
    const replayed = await results(["cases", "--ollama", NEWER.path, "--jobs", "1", "--cuts", "0"], { cwd });
    expect(replayed.results.map(outcome)).toEqual(["pass", "pass"]);

    const served = start(["serve", recorder.folder, "--port", "0"]);
    const [, host] = await served.waitFor(/client at (\S+)\/v1/);
    expect(await converse(host)).toEqual(heard);
    await expect(new Ollama({ host }).chat({ ...first, think: false })).rejects.toThrow(/differs in:\nthink/);
  });

  it.each([[NEWER], [OLDER]])(
    "gets prompt and raw output from its log, on all four routes (%#)",
    async (binary) => {
      const { messages, tools } = NOTE_REQUEST;
      const { name, description, parameters } = tools[0].function;
      const requests = {
        "/api/chat": await noting("ollama", SPLIT),
        [CHAT]: await noting("chat", SPLIT, { stream: true }),
        "/v1/messages": await noting("messages", SPLIT, {
          tools: [{ name, description, input_schema: parameters }],
          max_tokens: 200,
        }),
        "/v1/responses": await coder.cue(
          "responses",
          { input: messages, tools: [{ type: "function", name, description, parameters }] },
          noteCall(SPLIT),
        ),
      };
      const recorder = await launch(binary);
      for (const [path, request] of Object.entries(requests))
        await (await post(recorder.url, path, request)).text();
      expect((await judge(recorder)).map((result) => [outcome(result), result.raw])).toEqual(
        Array(4).fill(["pass", noteCall(SPLIT)]),
      );
      for (const { prompt } of await exchangesIn(recorder.folder))
        expect(prompt).toMatch(/post_note.*Post it\./s);
    },
  );

  describe("with --ask-raw", () => {
    it("gets the raw output, split characters included, and the client gets what it would have", async () => {
      const recorder = await attach("--ask-raw");
      const outputs = [];
      for (const [model, output] of [
        [coder, noteCall(SPLIT)],
        [templated, THOUGHT_CALL],
      ])
        for (const [api, path] of [
          ["ollama", "/api/chat"],
          ["chat", CHAT],
        ])
          for (const stream of [false, true]) {
            const request = await model.cue(api, { ...NOTE_REQUEST, stream }, output);
            const direct = await observe(await post(ollama.url, path, request));
            expect(await observe(await post(recorder.url, path, request))).toEqual(direct);
            outputs.push(output);
          }
      const judged = await judge(recorder);
      expect(judged.map(outcome)).toEqual(Array(8).fill("pass"));
      // Ollama does not list the tokens of a template's thinking tags.
      expect(judged.map(({ raw }) => raw)).toEqual(
        outputs.map((output) => (output === THOUGHT_CALL ? null : output)),
      );

      const served = start(["serve", recorder.folder, "--port", "0"]);
      const [, url] = await served.waitFor(/client at (\S+)\/v1/);
      const request = await noting("chat", SPLIT, { stream: true });
      expect(await observe(await post(url, CHAT, request))).toEqual(
        await observe(await post(ollama.url, CHAT, request)),
      );
    });

    it("sends a request as it came, where a newer version refuses to list its tokens", async () => {
      const front = createServer(async (incoming, outgoing) => {
        const body = incoming.method === "POST" ? `${Buffer.concat(await incoming.toArray())}` : undefined;
        if (body?.includes('"logprobs"')) return outgoing.writeHead(400).end('{"error":"not with tools"}');
        const reply = await fetch(ollama.url + incoming.url, { method: incoming.method, body });
        outgoing.writeHead(reply.status, { "content-type": reply.headers.get("content-type") });
        outgoing.end(await reply.text());
      });
      await once(front.listen(0, "127.0.0.1"), "listening");
      atEnd(() => front.close().closeAllConnections());
      const recorder = await startRecorder(["--upstream", `127.0.0.1:${front.address().port}`, "--ask-raw"]);
      const { message } = await new Ollama({ host: recorder.url }).chat(await noting("ollama", "a"));
      expect(message.tool_calls[0].function.arguments).toEqual({ text: "a" });
      expect(await judge(recorder)).toMatchObject([{ status: "pass", raw: null }]);
    });

    it("still gives the client an error's status, although the list has begun the stream", async () => {
      const recorder = await attach("--ask-raw");
      const ask = async (url, path, api) => {
        // With any longer stay, the recorder would ask for the prompt, and so undo the unloading.
        const request = { ...(await noting(api, UNPARSABLE, { stream: true })), keep_alive: 0 };
        const seen = await observe(await post(url, path, request));
        await ollama.host.unload(coder);
        return seen;
      };
      const direct = await ask(ollama.url, "/api/chat", "ollama");
      expect(direct.status).toBe(500);
      expect(await ask(recorder.url, "/api/chat", "ollama")).toEqual(direct);
      expect(await ask(recorder.url, CHAT, "chat")).toMatchObject({
        status: 500,
        lines: [{ error: { type: "api_error" } }],
      });
    });
  });

  it("loads no model for a side call, and says what it passes on unrecorded", async () => {
    const recorder = await attach();
    expect(recorder.stderr).toMatch(/Raw output: NO \(add --ask-raw/);
    const request = await noting("ollama", "a");
    const client = new Ollama({ host: recorder.url });
    await client.generate({ model: coder.name, prompt: "Hi", options: { num_predict: 1 } });
    await client.chat(request);
    await expect
      .poll(async () => (await exchangesIn(recorder.folder, () => {}))[0]?.prompt)
      .toMatch(/Post it/);
    await client.chat({ ...request, keep_alive: 0 });
    const isLoaded = async () =>
      (await new Ollama({ host: ollama.url }).ps()).models.some(({ name }) => name.startsWith(coder.name));
    await expect.poll(isLoaded, { timeout: 30_000 }).toBe(false);
    expect((await judge(recorder)).map(outcome)).toEqual(["pass", "pass"]);
    expect((await exchangesIn(recorder.folder))[1].prompt).toBeUndefined();
    expect(await isLoaded()).toBe(false);
    expect(recorder.stderr).toContain("requests to /api/generate are passed on but NOT recorded");
  });

  it("finds a prompt that was cut in silence, which a larger context cures", async () => {
    const earlier = [
      { role: "user", content: "Remember these words. ".repeat(100) },
      { role: "assistant", content: "I will." },
    ];
    const request = await noting("ollama", "a", { messages: [...earlier, ...NOTE_REQUEST.messages] });
    const recorder = await attach();
    for (const num_ctx of [2048, 8192]) {
      await new Ollama({ host: recorder.url }).chat({ ...request, options: { ...request.options, num_ctx } });
    }
    const [cut, whole] = await judge(recorder);
    expect(cut.findings).toMatchObject([
      { rule: "context-overflow", layer: "server", code: "messages-dropped", params: { contextSize: 2048 } },
    ]);
    expect(cut.findings[0].remedies[0].params).toEqual({ variable: "OLLAMA_CONTEXT_LENGTH" });
    expect(brief(whole)).toEqual([]);

    const cwd = scratch({
      "a.json": {
        version: 1,
        api: "ollama",
        live: true,
        request: { ...request, options: { temperature: 0, num_ctx: 2048 } },
      },
    });
    const live = await results([join(cwd, "a.json"), "--server", ollama.url, "--concurrency", "1"]);
    expect(live.results.map(outcome)).toEqual([["context-overflow:server"]]);
  });

  it("repairs and adapts on Ollama's own API", async () => {
    const recorder = await launch(NEWER, "--repair", "--adapt", "merge-system");
    const client = new Ollama({ host: recorder.url });
    const system = [
      { role: "system", content: "Be brief." },
      { role: "system", content: "Be kind." },
    ];
    const parameters = {
      type: "object",
      properties: { text: { $ref: "#/$defs/count" } },
      $defs: { count: { type: "integer" } },
    };
    const tools = [{ type: "function", function: { name: "post_note", description: "", parameters } }];
    const request = await noting("ollama", "2", { tools, messages: [...system, ...NOTE_REQUEST.messages] });
    const argumentsOf = ({ message }) => message.tool_calls?.map((call) => call.function.arguments) ?? [];
    expect(argumentsOf(await new Ollama({ host: ollama.url }).chat(request))).toEqual([{ text: "2" }]);
    expect(argumentsOf(await client.chat(request))).toEqual([{ text: 2 }]);
    const parts = [];
    for await (const part of await client.chat({ ...request, stream: true })) parts.push(part);
    expect(parts.flatMap(argumentsOf)).toEqual([{ text: 2 }]);
    expect(parts.at(-1)).toMatchObject({ done: true, done_reason: "stop", eval_count: expect.any(Number) });
    await recorder.stop();
    for (const { prompt, repair } of await exchangesIn(recorder.folder)) {
      expect(prompt).toContain("Be brief.\n\nBe kind.");
      expect(repair.fault).toBe("arguments-altered");
    }
  });
});
