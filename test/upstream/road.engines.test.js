// From a recording to a bundle, on real builds.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { freePort } from "../../src/engines/server-process.ts";
import { toolsNamed } from "../corpus/tools.js";
import { cleanUp, conform, scratch, startRecorder } from "../support/cli.js";
import { build, installed, templates } from "../support/needs.js";
import { scriptedModel } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chatText } from "../support/traffic.js";
import { execute, lastLine, on, readCase } from "./support.js";

afterAll(cleanUp);

const BUILDS = [6441, 8224, 8606, 9222];
const call = (values) =>
  `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>next_train<｜tool▁sep｜>${values}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`;

describeWith(
  [...BUILDS.map(build), templates, installed("sh"), installed("curl")],
  "a call in an unclosed think block",
  () => {
    it("goes from a recording to a minimal case, its first bad build, and a bundle that needs no conform", async () => {
      const template = readFileSync(join(templates.path, "deepseek-ai-DeepSeek-V3.1.jinja"), "utf8");
      const model = scriptedModel({ template, format: "deepseek-v3.1" });
      const recorder = await startRecorder(["--", ...model.command(build(9222))]);
      const { cwd } = recorder;
      const request = {
        messages: [
          { role: "system", content: "You plan journeys." },
          { role: "user", content: "Hello." },
          { role: "assistant", content: "Where to?" },
          { role: "user", content: "When is the next train from Leiden?" },
        ],
        tools: toolsNamed(["set_oven", "next_train", "post_note"]),
        chat_template_kwargs: { thinking: true },
      };
      const output = `The timetable will know.${call('{"station": "Leiden"}')}`;
      await chatText(recorder.url, { ...(await model.cue(recorder.url, request, output)), stream: true });
      await recorder.waitFor(/^#1 /m);
      await recorder.stop();

      const minimized = await conform(["minimize", "recordings", ...on(9222), "--out", "small/case.yaml"], {
        cwd,
      });
      expect(minimized).toMatchObject({ code: 0, stderr: "" });
      expect(readCase(cwd, "small/case.yaml")).toMatchObject({
        request: {
          messages: [{ role: "user", content: "Hi" }],
          tools: [{ function: { name: "next_train" } }],
        },
        output: `OK${call("{}")}`,
        expect: { tool_calls: [{ name: "next_train", arguments: {} }] },
      });
      expect((await conform(["small"], { cwd })).code).toBe(0);

      const bisected = await conform(["bisect", "small/case.yaml", ...on(...BUILDS)], { cwd });
      expect([bisected.code, lastLine(bisected)]).toEqual([0, "8606"]);

      expect((await conform(["export", "small/case.yaml", ...on(9222)], { cwd })).code).toBe(0);
      const elsewhere = join(scratch(), "a maintainer's folder");
      cpSync(join(cwd, "export/case"), elsewhere, { recursive: true });
      async function replyOf(number) {
        const env = { PATH: process.env.PATH, PORT: await freePort(), LLAMA_API_KEY: "for another model" };
        const { stdout } = await execute("sh", [join(elsewhere, "run.sh"), build(number).path], { env });
        return JSON.parse(/^\{"choices".*/m.exec(stdout)[0]).choices[0].message;
      }
      const faulty = await replyOf(9222);
      expect(faulty).toEqual({ role: "assistant", content: "", reasoning_content: `OK${call("{}")}` });
      expect((await replyOf(8224)).tool_calls).toMatchObject([
        { function: { name: "next_train", arguments: "{}" } },
      ]);
      const kept = (name) => readFileSync(join(elsewhere, name), "utf8");
      expect(JSON.parse(kept("actual.json")).attempts[0].reply.reasoning_content).toBe(
        faulty.reasoning_content,
      );
      expect(kept("prompt.txt")).toMatch(/Hi.*<think>$/);
    });
  },
);
