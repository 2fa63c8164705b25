import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ollama } from "ollama";
import { afterAll, beforeAll, expect, it } from "vitest";
import { runDoctor } from "../doctor/support.js";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, inRepo, scratch, startRecorder } from "../support/cli.js";
import { REF_CASE, withCases } from "../support/engine-workflows.js";
import { build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { NEWER, QWEN_CODER, startOllama } from "./support.js";

afterAll(cleanUp);

const TEMPLATE = ["--template", inRepo("test/support/tagged-tools.jinja")];

/** A puppet sets its own num_ctx, which most models do not. */
function removeParameters(file) {
  const manifest = JSON.parse(readFileSync(file, "utf8"));
  const layers = manifest.layers.filter(({ mediaType }) => !mediaType.endsWith(".params"));
  writeFileSync(file, JSON.stringify({ ...manifest, layers }));
}

describeWith([NEWER, build(9222)], "doctor, on Ollama", () => {
  let ollama;
  let coder;
  let env;
  beforeAll(async () => {
    ollama = await startOllama();
    coder = await ollama.addModel(QWEN_CODER);
    removeParameters(join(ollama.models, "manifests/registry.ollama.ai/library", coder.name, "latest"));
    env = { OLLAMA_MODELS: ollama.models, OLLAMA_CONTEXT_LENGTH: "" };
  });
  const serving = () => ["--model", coder.name, ...TEMPLATE, "--jobs", "1", "--", NEWER.path, "serve"];

  it("says that an agent works, where the command gives it a large context", async () => {
    const args = serving().toSpliced(-2, 0, "env", "OLLAMA_CONTEXT_LENGTH=32768");
    const { code, check } = await runDoctor(["--client", "pi", ...args], { env });
    expect([code, check.verdict, check.condition]).toEqual([0, "works", undefined]);
  });

  it("raises the default context, also on an API whose prompt Ollama does not show", async () => {
    const { check } = await runDoctor(["--client", "claude-code", ...serving()], {
      env: { ...env, CUDA_VISIBLE_DEVICES: "-1" },
    });
    expect(check).toMatchObject({ verdict: "fixable", findings: [{ rule: "context-overflow" }] });
    expect(check.fix.command).toBe(
      `OLLAMA_CONTEXT_LENGTH=${check.fix.variables.OLLAMA_CONTEXT_LENGTH} ${NEWER.path} serve`,
    );
    expect(check.note).toContain("Its prompt was not checked");
  });

  it("prints a repair that works, and offers none for a parse error", async () => {
    const cwd = withCases({ "tag.json": noteCase("<function=", { template: "tagged.jinja" }) });
    const { diagnosis } = await runDoctor(["ref.json", "tag.json", "--ollama", NEWER.path, "--jobs", "1"], {
      cwd,
    });
    const [repaired, broken] = diagnosis.checks;
    expect(broken.verdict).toBe("broken");
    expect(broken.advice.join()).not.toContain("--repair");
    expect(broken.report_commands[0]).toContain(`--ollama ${NEWER.path}`);

    const words = execFileSync("sh", ["-c", `printf '%s\\n' ${repaired.fix.command}`], { encoding: "utf8" });
    const recorder = await startRecorder(words.trim().split("\n").slice(2), {
      cwd,
      env: { ...env, HOME: scratch(), OLLAMA_NO_CLOUD: "1", OLLAMA_NOPRUNE: "1" },
    });
    const request = await coder.cue("ollama", REF_CASE.request, REF_CASE.output);
    const { message } = await new Ollama({ host: recorder.url }).chat(request);
    expect(message.tool_calls[0].function.arguments).toEqual({ n: 2 });
  });

  it("cures a recorded prompt that was cut only if the client did not ask for that size", async () => {
    const earlier = [
      { role: "user", content: "Remember these words. ".repeat(100) },
      { role: "assistant", content: "I will." },
    ];
    const messages = [...earlier, ...NOTE_REQUEST.messages];
    const { options, ...request } = await coder.cue("ollama", { ...NOTE_REQUEST, messages }, noteCall("a"));
    async function examine(asked, context) {
      const recorder = await startRecorder(["--ask-raw", "--", NEWER.path, "serve"], {
        env: {
          ...env,
          HOME: scratch(),
          OLLAMA_NO_CLOUD: "1",
          OLLAMA_NOPRUNE: "1",
          OLLAMA_CONTEXT_LENGTH: context,
        },
      });
      await new Ollama({ host: recorder.url }).chat({ ...request, options: { ...options, num_ctx: asked } });
      await recorder.stop();
      return (await runDoctor([recorder.folder, "--ollama", NEWER.path, "--jobs", "1"], { env })).check;
    }
    expect((await examine(undefined, "2048")).fix.variables).toEqual({ OLLAMA_CONTEXT_LENGTH: "32768" });
    expect(await examine(2048, "8192")).toMatchObject({
      verdict: "broken",
      advice: ["Raise num_ctx in the client."],
    });
  });

  it("tries another engine where the proxy cannot help", async () => {
    const cwd = withCases({ "tag.json": noteCase("<function=", { template: "tagged.jinja" }) });
    const other = ["--llama-server", `other=${build(9222).path}`];
    const { check } = await runDoctor(["tag.json", ...other, "--", NEWER.path, "serve"], { cwd });
    expect(check.tried).toEqual(["Run other in place of your server."]);
    expect(check.note).toBe("A failing request passes on other, but another one that passes now does not.");
  });

  it("asks for the model", async () => {
    expect(await conform(["doctor", "--", NEWER.path, "serve"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--model NAME"),
    });
  });
});
