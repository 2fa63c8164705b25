import { afterAll, beforeAll, expect, it } from "vitest";
import { brief, cleanUp, conform, results, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { describeWith } from "../support/suite.js";
import { NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { NEWER, QWEN_CODER, startOllama } from "./support.js";

afterAll(cleanUp);

const judge = (...entries) => results(["t.har"], { cwd: scratch({ "t.har": har(...entries) }) });

describeWith([NEWER], "an archive of Ollama's traffic", () => {
  let model;
  let capture;
  beforeAll(async () => {
    const { url, addModel } = await startOllama();
    model = await addModel(QWEN_CODER);
    capture = async (request, path = "/api/chat") => {
      const response = await fetch(url + path, { method: "POST", body: JSON.stringify(request) });
      const [status, mimeType] = [response.status, response.headers.get("content-type")];
      return { url: url + path, request, status, mimeType, reply: await response.text() };
    };
  });
  const saying = async (output, fields) =>
    capture(await model.cue("ollama", { ...NOTE_REQUEST, ...fields }, output));

  it("gives whole and streamed replies, with the raw output where they list their tokens", async () => {
    const output = noteCall("née 🌱");
    const run = await judge(
      await saying(output),
      await saying(output, { stream: false }),
      await saying(output, { logprobs: true }),
    );
    expect(run.results.map(({ status, attempts, raw }) => [status, attempts[0].mode, raw])).toEqual([
      ["pass", "streamed", null],
      ["pass", "whole", null],
      ["pass", "streamed", output],
    ]);
    for (const { reply } of run.results)
      expect(JSON.parse(reply.tool_calls[0].function.arguments)).toEqual({ text: "née 🌱" });
  });

  it("shows a stream that lacks its last line, and judges no request that only loads a model", async () => {
    const whole = await saying("Done.");
    const cut = { ...whole, reply: whole.reply.replace(/.*\n$/, "") };
    const run = await judge(whole, cut, await capture({ model: model.name, messages: [] }));
    expect(run.results.map((result) => (result.status === "skip" ? result.reason : brief(result)))).toEqual([
      [],
      ["stream-unterminated:server"],
      expect.stringContaining("only loads or unloads the model"),
    ]);
  });

  it("says which model traffic was not read", async () => {
    const generated = await capture(
      { model: model.name, prompt: "Hi", options: { num_predict: 1 } },
      "/api/generate",
    );
    const ofWebApp = { url: "http://localhost:3000/api/chat", request: { model: "m" }, reply: '0:"Hi"\n' };
    const other = { url: "http://localhost:3000/api/login", reply: "{}" };
    const cwd = scratch({ "t.har": har(generated, generated, ofWebApp, other) });
    expect(await conform(["t.har"], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(
        /did not read .*: 2 requests to \/api\/generate, 1 request to \/api\/chat\n/,
      ),
    });
  });
});
