import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { toolsNamed } from "../corpus/tools.js";
import { brief, cleanUp, conform, inRepo, results, scratch } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build, templates } from "../support/needs.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { on } from "../upstream/support.js";
import { inventedTemplate, SHAPES } from "./invented.js";

afterAll(cleanUp);

const outcome = (result) => [result.status, ...brief(result)].join(" ");
const outcomes = (run) =>
  Object.fromEntries(run.results.map((result) => [result.case.replace(/.*\//, ""), outcome(result)]));

function runScenarios(template, names) {
  const flags = ["--template", "model.jinja", "--grep", `^template/(${names})$`, "--cuts", "0", ...on(9222)];
  return libraryResults(flags, { cwd: scratch({ "model.jinja": template }) });
}

describeWith([build(9222)], "a template that conform has never seen, on a real server", () => {
  it("gets a run, even if only the server can render it", async () => {
    const template = inventedTemplate({ ...SHAPES["JSON in markers"], thinking: "optional" });
    const onlyOnServer = `{% set seen = [] %}{% set _ = seen.append(1) %}${template}`;
    await expect(
      libraryResults(["--template", "t.jinja"], { cwd: scratch({ "t.jinja": onlyOnServer }) }),
    ).rejects.toThrow(/without a binary/);
    const run = await runScenarios(onlyOnServer, "reasoned-call|parallel-calls|later-turn-answer");
    expect(outcomes(run)).toEqual({
      "reasoned-call": "pass",
      "parallel-calls": "pass",
      "later-turn-answer": "pass",
    });
    expect(run.results[0].format).toMatch(/^derived-/);
  });

  it("names the line at which the server fails on it", async () => {
    await expect(runScenarios("\n\n{{ messages | no_such_filter }}", "one-call")).rejects.toThrow(
      /does not render on the server: .*line 3.*no_such_filter/s,
    );
  });

  it("fails where the server cannot render a tool", async () => {
    const check =
      "{% for tool in tools or [] %}{% if tool.function.parameters['$defs'] %}{{ raise_exception('No refs') }}{% endif %}{% endfor %}";
    const run = await runScenarios(check + TEST_TEMPLATE, "ref-schema|one-call");
    expect(outcomes(run)).toEqual({ "one-call": "pass", "ref-schema": "fail server-error:template" });
  });

  it("gives generated failures that minimize takes", async () => {
    const cwd = scratch({ "model.jinja": TEST_TEMPLATE, "tools.json": toolsNamed(["write_file"]) });
    const flags = [
      "--template",
      "model.jinja",
      "--generate",
      "8",
      "--tools",
      "tools.json",
      "--grep",
      "^generated/",
    ];
    const run = await results([...flags, ...on(9222), "--no-stream"], { cwd });
    const failure = run.results.find(({ status }) => status === "fail");
    expect(brief(failure)).toContain("arguments-altered:server");
    expect(run.results.some(({ status }) => status === "pass")).toBe(true);
    const minimized = await conform(["minimize", failure.file, ...on(9222), "--out", "small.yaml"], { cwd });
    expect(minimized.code).toBe(0);
    expect(brief((await results(["small.yaml", ...on(9222)], { cwd })).results[0])).toContain(
      "arguments-altered:server",
    );
  });
});

describeWith([build(9222)], "a refusal by the grammar", () => {
  const parameter = (key, value) => `<parameter=${key}>\n${value}\n</parameter>\n`;
  const callWith = (...parameters) =>
    `<tool_call>\n<function=pack>\n${parameters.join("")}</function>\n</tool_call>`;
  const [SIZE, TIGHT] = [parameter("size", 3), parameter("tight", "true")];
  const properties = { tight: { type: "boolean" }, size: { type: "integer" } };
  const tools = [
    {
      type: "function",
      function: {
        name: "pack",
        description: "Pack",
        parameters: { type: "object", properties, required: ["size"] },
      },
    },
  ];

  async function replay(template, outputs) {
    const request = { messages: [{ role: "user", content: "Pack it." }], tools, parallel_tool_calls: false };
    const cases = Object.entries(outputs).map(([name, output]) => [
      `cases/${name}.json`,
      { version: 1, format: "qwen3-coder", request, output },
    ]);
    const cwd = scratch({ "model.jinja": template, ...Object.fromEntries(cases) });
    return libraryResults(["--template", "model.jinja", "--no-stream", ...on(9222)], { cwd });
  }

  it("stays blocked where the request forbids the call, or the template does not write it so", async () => {
    const run = await replay(TEST_TEMPLATE, {
      healthy: callWith(SIZE, TIGHT),
      "wrong-type": callWith(parameter("size", "big")),
      "required-missing": callWith(TIGHT),
      undeclared: callWith(SIZE, parameter("colour", "red")),
      "second-call": `${callWith(SIZE)}\n${callWith(SIZE)}`,
      "models-own-spelling": callWith(SIZE, parameter("tight", "True")),
    });
    const { healthy, ...refused } = outcomes(run);
    expect([healthy, new Set(Object.values(refused))]).toEqual(["pass", new Set(["blocked"])]);
  });

  it("only warns where another spelling gives the same call", async () => {
    const writingPython = TEST_TEMPLATE.replace("value | tojson", "value | string");
    const run = await replay(writingPython, {
      "a-order": callWith(parameter("tight", "True"), SIZE),
      "b-literal": callWith(SIZE, parameter("tight", "True")),
    });
    expect(run.results.map(outcome)).toEqual(Array(2).fill("pass grammar-refuses-format:server?"));
    expect(run.results.map(({ findings }) => findings[0].message)).toEqual([
      expect.stringContaining("Required parameters must come first"),
      expect.stringMatching(/writes "True.*forced "true/),
    ]);
    expect(JSON.parse(run.results[0].reply.tool_calls[0].function.arguments)).toEqual({
      size: 3,
      tight: true,
    });
  });
});

describeWith([build(9222), templates], "publishers' templates", () => {
  it("fail where the grammar refuses what they write, and say what it forced", async () => {
    const files = ["mistral/call-id", "minimax-m2/parallel-calls"].map((id) => inRepo("cases", `${id}.yaml`));
    const run = await libraryResults([...files, "--templates", templates.path, ...on(9222)]);
    expect(run.results.map(outcome)).toEqual(Array(2).fill("fail grammar-refuses-format:server"));
    expect(run.results.map(({ findings }) => findings[0].params.demanded)).toEqual([
      expect.stringMatching(/^\[ARGS\]/),
      "</minimax:tool_call>",
    ]);
  });

  it.each(["Qwen-Qwen3-0.6B", "openai-gpt-oss-120b", "moonshotai-Kimi-K2"])(
    "accuse nobody on %s, which this build reads well",
    async (name) => {
      const template = join(templates.path, `${name}.jinja`);
      const run = await libraryResults([
        "--template",
        template,
        "--grep",
        "^template/",
        "--no-stream",
        ...on(9222),
      ]);
      expect(run.results.filter(({ status }) => status !== "pass" && status !== "skip").map(outcome)).toEqual(
        [],
      );
      expect(run.results.filter(({ status }) => status === "pass").length).toBeGreaterThanOrEqual(20);
    },
  );
});
