// A false accusation is worse than a miss. So record the corpus from a real server, and judge it with no expectations.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { diffReply } from "../../src/assert/diff.ts";
import { loadCase } from "../../src/cases/load.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { stringifyJson } from "../../src/model/json.ts";
import { cleanUp, inRepo, results, startRecorder } from "../support/cli.js";
import { build, templates } from "../support/needs.js";
import { scriptedModel } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chat } from "../support/traffic.js";

afterAll(cleanUp);

/** These crash the build, or it will not render them. */
const UNRUNNABLE =
  /^functionary.*(?:markers-in-string|parallel-calls|text-before-call)|^deepseek-dsml.*(?:later-turn|after-parallel)/;

/** Faults that the templates and the build really have. docs/builds.md lists them. */
const REAL_FAULTS = [
  /^deepseek-(?:v3\.1|r1)\S+ prompt-mismatch/,
  /^(?:harmony\/after-parallel|granite\/(?:later-turn|after-parallel))\S+ prompt-mismatch/,
  /^llama3\/python-tag /,
  /^deepseek-r1\S+ (?:marker-leak|parse-differs)/,
];

function meets({ expect: expected }, { reply, attempts: [{ finish_reason, error }] }) {
  const calls = reply?.tool_calls?.map((call) => call.function) ?? [];
  return (
    !error &&
    diffReply(expected, {
      content: reply.content ?? "",
      reasoning: reply.reasoning_content ?? "",
      calls,
      finishReason: finish_reason,
    }).length === 0
  );
}

describeWith([build(9222), templates], "correct traffic gets no error", () => {
  it.for(builtinFormats.formats.map(({ id }) => id))("%s", async (id) => {
    const all = readdirSync(inRepo("cases", id)).map((name) => loadCase(inRepo("cases", id, name)));
    const templateOf = (subject) => subject.template ?? builtinFormats.get(id).templates[0].file;
    const errors = [];
    let correct = 0;
    for (const file of new Set(all.map(templateOf))) {
      const model = scriptedModel({
        template: readFileSync(join(templates.path, file), "utf8"),
        format: id,
        lag: 640,
      });
      const recorder = await startRecorder(["--", ...model.command(build(9222), "-np", "1", "-fa", "off")]);
      const cases = all.filter((subject) => templateOf(subject) === file && !UNRUNNABLE.test(subject.id));
      for (const [index, { request, output, thinkingOpen, cutOff }] of cases.entries()) {
        const asked = {
          chat_template_kwargs: { thinking: thinkingOpen, enable_thinking: thinkingOpen },
          ...request,
        };
        const max_tokens = cutOff ? model.tokensIn(output) : 640;
        const body = stringifyJson({
          ...(await model.cue(recorder.url, asked, output)),
          max_tokens,
          stream: index % 2 === 0,
        });
        await (await chat(recorder.url, {}, { body })).text();
      }
      await recorder.stop();
      const run = await results([recorder.folder]);
      for (const [index, result] of run.results.entries()) {
        if (result.raw !== cases[index].output || !meets(cases[index], result)) continue;
        correct++;
        errors.push(
          ...result.findings
            .filter(({ severity }) => severity === "error")
            .map(({ rule, message }) => `${cases[index].id} ${rule}: ${message}`),
        );
      }
    }
    expect(errors.filter((error) => !REAL_FAULTS.some((fault) => fault.test(error)))).toEqual([]);
    // This build reads no call of these two formats, and ends each pythonic call early.
    expect(correct).toBeGreaterThanOrEqual(["deepseek-r1", "granite", "pythonic"].includes(id) ? 1 : 15);
  });
});
