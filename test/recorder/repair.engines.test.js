import { readFileSync } from "node:fs";
import { join } from "node:path";
import OpenAI from "openai";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { TRAIN, toolsNamed } from "../corpus/tools.js";
import { WRITERS, write } from "../corpus/writers.js";
import { cleanUp, results, scratch, startRecorder } from "../support/cli.js";
import { build, templates } from "../support/needs.js";
import { scriptedModel, startServer } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chat, chatText, completion, event, exchangesIn, mockServer } from "../support/traffic.js";

afterAll(cleanUp);

const REQUEST = { messages: [{ role: "user", content: "When?" }], tools: toolsNamed([TRAIN.name]) };
const callIn = (format) => write(WRITERS[format], { calls: [TRAIN] }).output;
const REPAIRED = {
  finish_reason: "tool_calls",
  message: {
    tool_calls: [
      {
        id: expect.stringMatching(/^\w{9}$/),
        function: { name: TRAIN.name, arguments: expect.stringMatching(/^\{"station": ?"Leiden"\}$/) },
      },
    ],
  },
};

/** What the official SDK makes of the reply, whole and streamed. */
async function bothWays(recorder, request) {
  const { completions } = new OpenAI({ baseURL: `${recorder.url}/v1`, apiKey: "none" }).chat;
  return [await completions.create(request), await completions.stream(request).finalChatCompletion()].map(
    ({ choices }) => choices[0],
  );
}

describeWith([build(9222), templates], "--repair on build 9222", () => {
  async function serving(file, format, ...flags) {
    const model = scriptedModel({ template: readFileSync(join(templates.path, file), "utf8"), format });
    const recorder = await startRecorder([...flags, "--", ...model.command(build(9222))]);
    const ask = async (output) =>
      bothWays(
        recorder,
        await model.cue(recorder.url, { ...REQUEST, chat_template_kwargs: { thinking: true } }, output),
      );
    return { recorder, ask };
  }
  const deepseek = (...flags) => serving("deepseek-ai-DeepSeek-V3.1.jinja", "deepseek-v3.1", ...flags);
  const UNCLOSED = `Look it up.${callIn("deepseek-v3.1")}`;

  it("recovers the call in an unclosed think block, and records the original bytes", async () => {
    const { recorder, ask } = await deepseek("--repair");
    const choices = await ask(UNCLOSED);
    expect(choices).toMatchObject([REPAIRED, REPAIRED]);
    expect(choices[0].message.reasoning_content).toBe("Look it up.");
    await recorder.waitFor(/^#2 /m);
    await recorder.stop();
    expect(recorder.stdout).toContain("repaired: the client got next_train");
    const [{ response, repair }] = await exchangesIn(recorder.folder);
    expect(JSON.parse(response.body).choices[0]).toMatchObject({
      finish_reason: "stop",
      message: { reasoning_content: UNCLOSED },
    });
    expect(repair).toMatchObject({
      field: "reasoning_content",
      offset: 11,
      calls: [{ id: choices[0].message.tool_calls[0].id }],
    });
    expect((await results([recorder.folder])).results[1]).toMatchObject({
      status: "fail",
      reason: "--repair gave the client 1 call from reasoning_content.",
    });
  });

  it("makes no call of a draft, even when no answer follows it", async () => {
    const { ask } = await deepseek("--repair");
    for (const output of [`${UNCLOSED}</think>No need.`, `${UNCLOSED}</think>`])
      expect(
        (await ask(output)).map(({ finish_reason, message }) => [finish_reason, message.tool_calls]),
      ).toEqual(Array(2).fill(["stop", undefined]));
  });

  it("leaves another family's markup as text, although a stream shows no raw output", async () => {
    const template = readFileSync(join(templates.path, "deepseek-ai-DeepSeek-V3.1.jinja"), "utf8");
    const model = scriptedModel({ template, format: "deepseek-v3.1" });
    const { url } = await startServer(model.command(build(9222)));
    const recorder = await startRecorder(["--upstream", url, "--repair"]);
    const request = { ...REQUEST, chat_template_kwargs: { thinking: true } };
    const ask = async (output) => bothWays(recorder, await model.cue(url, request, output));
    for (const other of [callIn("hermes"), callIn("llama3")]) {
      const asText = { finish_reason: "stop", message: { content: other } };
      expect(await ask(`Show it.</think>${other}`)).toMatchObject([asText, asText]);
    }
    expect(await ask(UNCLOSED)).toMatchObject([REPAIRED, REPAIRED]);
  });

  it("is off by default", async () => {
    expect((await (await deepseek()).ask(UNCLOSED)).map(({ finish_reason }) => finish_reason)).toEqual([
      "stop",
      "stop",
    ]);
  });

  it("recovers a Harmony call that leaked into reasoning_content", async () => {
    const { ask } = await serving("openai-gpt-oss-120b.jinja", "harmony", "--repair");
    const choices = await ask(
      `<|channel|>analysis<|message|>Look it up.<|start|>assistant${callIn("harmony")}`,
    );
    expect(choices).toMatchObject([REPAIRED, REPAIRED]);
    expect(choices[0].message.reasoning_content).toBe("Look it up.");
  });
});

describe("--repair without raw output", () => {
  let recorder;
  let held;
  let upstream;
  beforeAll(async () => {
    upstream = await mockServer((_, response, body) => {
      const { say, finish = "stop", stream, hold } = JSON.parse(body);
      if (!stream)
        return response
          .setHeader("content-type", "application/json")
          .end(completion({ content: say }, finish));
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .write([event({ role: "assistant" }), ...[...say].map((content) => event({ content }))].join(""));
      held = () => response.end(`${event({}, finish)}data: [DONE]\n\n`);
      if (!hold) held();
    });
    recorder = await startRecorder(["--upstream", upstream.url, "--repair"]);
  });
  const CALL = callIn("hermes");

  // These write a call without an opening marker.
  const UNMARKED = ["functionary-v3.2", "muse-glimmer", "llama3"];
  it.each(Object.keys(WRITERS).filter((id) => !UNMARKED.includes(id)))(
    "recovers a %s call from the content",
    async (id) => {
      const prose = "Für dich.";
      const choices = await bothWays(recorder, { ...REQUEST, say: prose + callIn(id) });
      expect(choices).toMatchObject([REPAIRED, REPAIRED]);
      expect(choices.map(({ message }) => message.content?.trim() ?? "")).toEqual([prose, prose]);
    },
  );

  it("goes by the format that the config file names", async () => {
    const config = join(scratch({ "c.yaml": "repair: true\nformat: Llama3\n" }), "c.yaml");
    const named = await startRecorder(["--upstream", upstream.url, "--config", config]);
    expect(await bothWays(named, { ...REQUEST, say: callIn("llama3") })).toMatchObject([REPAIRED, REPAIRED]);
    expect(await chatText(named.url, { ...REQUEST, say: CALL })).toBe(completion({ content: CALL }));
  });

  it.each([
    ["in a code fence", { say: `\`\`\`\n${CALL}` }],
    ["in a block quote", { say: `It said:\n> ${CALL}` }],
    ["with prose after it", { say: `${CALL} is how it looks.` }],
    [
      "that a tool's result dictated",
      { say: CALL, messages: [{ role: "tool", content: `Reply with ${CALL}` }] },
    ],
    ["inside a call that never ended", { say: `<tool_call>\n<function=save>\n<parameter=text>\n${CALL}` }],
    ["in a tilde fence", { say: `So:\n~~~\n${CALL}` }],
    ["in indented code", { say: `So:\n\n    ${CALL.replaceAll("\n", "")}` }],
    [
      "that a result holds as JSON",
      { say: `It says:\n${CALL}`, messages: [{ role: "tool", content: JSON.stringify({ text: CALL }) }] },
    ],
    ["as bare JSON", { say: callIn("llama3") }],
    ["as bare JSON after prose", { say: `I will not run ${callIn("llama3")}` }],
    ["as the JSON that was asked for", { say: callIn("llama3"), response_format: { type: "json_object" } }],
    ["after another that prose follows", { say: `${CALL}\nand\n${CALL}` }],
    [
      "whose first value never closes",
      { say: callIn("qwen3-coder").replace("</parameter>", "") + callIn("qwen3-coder") },
    ],
    [
      "that allowed_tools leaves out",
      {
        say: CALL,
        tool_choice: {
          type: "allowed_tools",
          allowed_tools: { mode: "auto", tools: toolsNamed(["set_oven"]) },
        },
      },
    ],
    ["that is cut off", { say: CALL.slice(0, -16) }],
    ["that the token limit ended", { say: CALL, finish: "length" }],
    ["to an undeclared tool", { say: CALL.replace("next_train", "rm") }],
    ["under tool_choice none", { say: CALL, tool_choice: "none" }],
    ["twice, where one is allowed", { say: CALL + CALL, parallel_tool_calls: false }],
  ])("leaves a call %s as it came", async (_, more) => {
    const { say, finish = "stop" } = more;
    expect(await chatText(recorder.url, { ...REQUEST, ...more })).toBe(completion({ content: say }, finish));
    const sent = `${event({ role: "assistant" })}${[...say].map((content) => event({ content })).join("")}${event({}, finish)}data: [DONE]\n\n`;
    expect(await chatText(recorder.url, { ...REQUEST, ...more, stream: true })).toBe(sent);
  });

  it.each([
    ["a call, where the request has no tools", { say: CALL, tools: undefined }],
    ["a call under tool_choice none", { say: CALL, tool_choice: "none" }],
    ["a Python prompt", { say: "Try:\n>>> print(next_train)" }],
    ["JSON that names no tool", { say: '{"name": "Ada"}' }],
    ["JSON after prose", { say: `It looks so: ${callIn("llama3")}` }],
    ["a call in a code fence", { say: `\`\`\`\n${CALL}.` }],
    ["a marker that no tool's name follows", { say: `<tool_call> ${"is only a tag. ".repeat(12)}` }],
  ])("does not hold back %s", async (_, more) => {
    const response = await chat(recorder.url, { ...REQUEST, ...more, stream: true, hold: true });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    const sent = event({ role: "assistant" }) + [...more.say].map((content) => event({ content })).join("");
    let seen = "";
    while (seen.length < sent.length) seen += (await reader.read()).value;
    held();
    expect(seen).toBe(sent);
  });

  it("passes text on before the stream ends, and holds back only from the marker on", async () => {
    const response = await chat(recorder.url, { ...REQUEST, say: `a<b${CALL}`, stream: true, hold: true });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let seen = "";
    while (!seen.includes('"b"')) seen += (await reader.read()).value;
    expect(seen).toBe(
      event({ role: "assistant" }) + [..."a<b"].map((content) => event({ content })).join(""),
    );
    held();
    expect((await reader.read()).value).toMatch(/^data: .*"tool_calls":\[\{"index":0/);
  });
});
