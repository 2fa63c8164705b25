// A model that Ollama has imported from a GGUF file, and so without tools.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it } from "vitest";
import { writeGoTemplate } from "../../../src/engines/ollama/places/go-template.ts";
import { writeModelfile } from "../../../src/engines/ollama/places/modelfile.ts";
import { findPromptLayout } from "../../../src/engines/ollama/places/prompt-layout.ts";
import { renderPrompt } from "../../../src/engines/ollama/rendering.ts";
import { localRenderer } from "../../../src/oracle/local-renderer.ts";
import { NEWER, startOllama } from "../../ollama/support.js";
import { noteCase } from "../../support/cases.js";
import { cleanUp, inRepo, scratch } from "../../support/cli.js";
import { TEST_TEMPLATE } from "../../support/scripted-model.js";
import { describeWith } from "../../support/suite.js";
import { NOTE_REQUEST, noteCall } from "../../support/traffic.js";
import { runDoctor } from "../support.js";

afterAll(cleanUp);

const JSON_TEMPLATE = readFileSync(inRepo("test/doctor/places/json-tools.jinja"), "utf8");
const JSON_CALL = '<tool_call>\n{"name": "post_note", "arguments": {"text": "hi"}}\n</tool_call>';

describeWith([NEWER], "a model that does not support tools", () => {
  let ollama;
  beforeAll(async () => {
    ollama = await startOllama();
  });

  const shell = (line, cwd = "/") =>
    promisify(execFile)("/bin/sh", ["-c", line], { cwd, env: { HOME: scratch(), OLLAMA_HOST: ollama.url } });

  async function importModel(name, chatTemplate, format) {
    const model = await ollama.addModel({ chatTemplate, template: "{{ .Prompt }}" }, { format });
    await ollama.host.client.post("/api/copy", { source: model.name, destination: name });
    return model;
  }

  it.each([
    ["RENDERER qwen3-coder\nPARSER qwen3-coder", "qwen3-coder", TEST_TEMPLATE, noteCall("hi")],
    ["TEMPLATE", "hermes", JSON_TEMPLATE, JSON_CALL],
  ])("calls one after the printed commands, with %j", async (lines, format, template, output) => {
    const model = await importModel(format, template, format);
    const { check, stdout } = await runDoctor(
      ["case.json", "--model", format, "--jobs", "1", "--", NEWER.path, "serve"],
      {
        files: { "case.json": noteCase("hi", { output, format, template: undefined }) },
        env: { OLLAMA_MODELS: ollama.models },
      },
    );
    expect(check).toMatchObject({ verdict: "fixable", tried: [] });
    expect(check.cause).toContain(`: ${format} does not support tools`);
    expect(stdout).not.toMatch(/puppet-\d/);
    expect(readFileSync(check.fix.instructions[0].file, "utf8")).toContain(`FROM ${format}:latest\n${lines}`);

    await shell(check.fix.command);
    const request = await model.cue("ollama", { ...NOTE_REQUEST, model: format, stream: false }, output);
    const { message } = await (
      await fetch(`${ollama.url}/api/chat`, { method: "POST", body: JSON.stringify(request) })
    ).json();
    expect(message.tool_calls).toMatchObject([
      { function: { name: "post_note", arguments: { text: "hi" } } },
    ]);
  });

  it("is prompted by the written TEMPLATE as by its own, but for the spaces in JSON", async () => {
    await importModel("faithful", JSON_TEMPLATE, "hermes");
    const template = writeGoTemplate(findPromptLayout(JSON_TEMPLATE, "</s>"));
    await shell(
      `${NEWER.path} create faithful`,
      scratch({ Modelfile: writeModelfile("faithful", { template }) }),
    );
    const say = (role, content, more) => ({ role, content, ...more });
    const call = { function: { name: "post_note", arguments: { text: "hi" } } };
    const loop = [
      say("user", "Post it."),
      say("assistant", "I will.", { tool_calls: [call, call] }),
      say("tool", "1"),
      say("tool", "2"),
    ];
    const tool = (name) => ({
      type: "function",
      function: {
        name,
        description: "Posts.",
        parameters: { type: "object", properties: { text: { type: "string" } } },
      },
    });
    const withoutSpaces = (text) => text.replace(/(?<=["}][:,]) /g, "");
    for (const tools of [[], [tool("post_note"), tool("other")]])
      for (const messages of [
        loop,
        [say("system", "Be brief."), ...loop, say("assistant", "Done."), say("user", "Again.")],
      ]) {
        const own = localRenderer(JSON_TEMPLATE)({
          messages,
          tools,
          addGenerationPrompt: true,
          variables: {},
        });
        const prompt = await renderPrompt(ollama.host.client, "ollama", {
          model: "faithful",
          messages,
          tools,
        });
        expect(withoutSpaces(prompt)).toBe(withoutSpaces(own.text));
      }
  });

  it("gets no trial of the proxy where no Modelfile can be written", async () => {
    await importModel("plain", "{% for message in messages %}{{ message.content }}{% endfor %}", "hermes");
    const { check } = await runDoctor(
      ["case.json", "--model", "plain", "--jobs", "1", "--", NEWER.path, "serve"],
      {
        files: { "case.json": noteCase("hi") },
        env: { OLLAMA_MODELS: ollama.models },
      },
    );
    expect(check).toMatchObject({ verdict: "broken", tried: [] });
    expect(check.report_commands).toBeUndefined();
  });
});
