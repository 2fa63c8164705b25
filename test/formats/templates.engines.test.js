// An independent check of the parsers: a real server renders calls through each publisher's template.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { callValue } from "../../src/core/expectation.ts";
import { declaredTools } from "../../src/core/request.ts";
import { LlamaClient } from "../../src/engines/llama-cpp/server/client.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { parseOutput } from "../../src/formats/parser.ts";
import { call, OVEN, toolsNamed } from "../corpus/tools.js";
import { FORMATS_WITH_CASES, WRITERS, write } from "../corpus/writers.js";
import { cleanUp } from "../support/cli.js";
import { build, templates } from "../support/needs.js";
import { scriptedModel, startServer } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";

afterAll(cleanUp);

const FORMAT_BY_NAME = [
  [/gpt-oss/, "harmony"],
  [/V3\.1/, "deepseek-v3.1"],
  [/deepseek-r1/i, "deepseek-r1"],
  [/DeepSeek-V/, "deepseek-dsml"],
  [/Hermes|^Qwen-/, "hermes"],
  [/^Qwen3|Nemotron/, "qwen3-coder"],
  [/^meta-llama/, "llama3"],
  [/Mistral-Nemo/, "mistral-nemo"],
  [/istral/, "mistral"],
  [/GLM/, "glm"],
  [/Kimi/, "kimi-k2"],
  [/MiniMax/, "minimax-m2"],
  [/gemma-4/, "gemma4"],
  [/command-r7b/, "command-r7b"],
  [/granite/, "granite"],
  [/functionary/, "functionary-v3.2"],
  [/LFM2/, "pythonic"],
];
const recogniseFormat = (file) => FORMAT_BY_NAME.find(([name]) => name.test(file))?.[1];
const files = templates.path ? readdirSync(templates.path) : [];
const read = (file) => readFileSync(join(templates.path, file), "utf8");

/** These cannot write a past call. R1's Llama distil needs a null content, which the server never passes. */
const CANNOT_RENDER = /Distill-Llama|granite|LFM2-8B|LFM2\.5-Instruct/;

const LAYOUTS_WITHOUT_CASES = /Cohere2MoE|DeepSeek-V4\.1/;

const CALLS = [
  call("write_file", { path: "a b.py", text: '    if a < b & c:\n        print("Grüße 😀")' }),
  call("order_seeds", { address: { floor: 3, street: "Mill Lane" }, packets: [{ count: 2, plant: "kale" }] }),
  call("tune_radio", { band: "fm", megahertz: 98.5, offset: -2, stereo: false }),
  call("unlock_door", { pin: "4071", room: "true" }),
  call("list_alarms"),
];

it.each(Object.keys(WRITERS))("%s is recognised from raw output alone", (id) => {
  expect(builtinFormats.recognise({ output: write(WRITERS[id], { calls: [OVEN] }).output })?.id).toBe(id);
});

it("recognises nothing in plain text or bare thinking, and goes by the first sign", () => {
  expect(builtinFormats.recognise({ output: "<think>Hm.</think>Hello {there}." })).toBeUndefined();
  const quoting = write(WRITERS.hermes, { calls: [call("post_note", { text: "<|channel|>" })] }).output;
  expect(builtinFormats.recognise({ output: quoting }).id).toBe("hermes");
});

describeWith([templates], "the publishers' templates", () => {
  it("are each recognised as their format, or as none", () => {
    const recognised = files.map((file) => [file, builtinFormats.recognise({ template: read(file) })?.id]);
    expect(recognised).toEqual(files.map((file) => [file, recogniseFormat(file)]));
  });

  it("include every one that a bundled case may need", () => {
    const named = FORMATS_WITH_CASES.flatMap((id) =>
      builtinFormats.get(id).templates.map(({ file }) => file),
    );
    const needed = named.filter((file) => !LAYOUTS_WITHOUT_CASES.test(file));
    expect(needed.filter((file) => !existsSync(join(templates.path, file)))).toEqual([]);
  });
});

describeWith([templates, build(9222)], "calls that a real server renders", () => {
  it.for(files.filter((file) => recogniseFormat(file) && !CANNOT_RENDER.test(file)))(
    "parse back: %s",
    async (file) => {
      const format = builtinFormats.get(recogniseFormat(file));
      const model = scriptedModel({ template: read(file), format: format.id });
      const { server } = await startServer(model.command(build(9222)));
      const client = new LlamaClient(server.url);
      const tools = toolsNamed(CALLS.map(({ name }) => name));
      for (const calls of [...CALLS.map((one) => [one]), ...(WRITERS[format.id].oneCall ? [] : [CALLS])]) {
        const tool_calls = calls.map(({ name, arguments: args }, index) => ({
          id: `abcdefgh${index}`,
          type: "function",
          function: { name, arguments: JSON.stringify(args) },
        }));
        const results = tool_calls.map(({ id, function: { name } }) => ({
          role: "tool",
          tool_call_id: id,
          name,
          content: "RESULT",
        }));
        const messages = [
          { role: "user", content: "QUESTION" },
          { role: "assistant", content: "", tool_calls },
          ...results,
        ];
        const prompt = await client.prompt({ messages, tools });
        const turn = prompt.slice(
          prompt.indexOf("QUESTION"),
          prompt.indexOf("RESULT", prompt.indexOf("QUESTION")),
        );
        const start = Math.min(
          ...format.callOpeners.map((opener) => turn.indexOf(opener)).filter((index) => index >= 0),
        );
        const end = Math.min(
          ...format.endTokens.map((token) => turn.indexOf(token, start)).filter((index) => index >= 0),
        );
        const { reply } = parseOutput(format, turn.slice(start, end), { tools: declaredTools({ tools }) });
        expect(reply.calls.map(callValue), turn).toEqual(calls);
      }
      await server.stop("SIGKILL");
    },
  );
});
