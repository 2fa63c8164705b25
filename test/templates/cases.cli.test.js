import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { violation } from "../../src/assert/schemas.ts";
import { Dice, drawArguments } from "../../src/cases/from-template/draw-arguments.ts";
import { loadCase } from "../../src/cases/load.ts";
import { run } from "../../src/replay/run.ts";
import { judged } from "../assert/verdict.js";
import { toolsNamed } from "../corpus/tools.js";
import { brief, cleanUp, scratch } from "../support/cli.js";
import { inventedTemplate, SHAPES, TAGGED, TAGGED_CALL } from "./invented.js";

afterAll(cleanUp);

/** Runs what the template writes on the reference parser. With an empty folder of cases, it leaves the bundled ones out. */
async function runWith(template, options = {}, files = {}) {
  const folder = scratch({ "model.jinja": template, "none/notes.txt": "", ...files });
  const inputs = options.generate
    ? { paths: [join(folder, "none")], tools: join(folder, "tools.json") }
    : { bundled: true, grep: "^template/" };
  const { results } = await run({
    template: join(folder, "model.jinja"),
    json: join(folder, "out/results.json"),
    ...inputs,
    ...options,
  });
  return Object.fromEntries(results.map((result) => [result.case.replace("template/", ""), result]));
}

/** Only these scenarios are written. */
const only = (...names) => ({ grep: `^template/(${names.join("|")})$` });

const listNotPassing = (results) => Object.keys(results).filter((name) => results[name].status !== "pass");

describe("the scenarios, written by a template", () => {
  it("are saved as cases beside the report, and skipped with a reason where it cannot write them", async () => {
    const results = await runWith(TAGGED);
    expect(listNotPassing(results)).toEqual([
      "reasoned-answer",
      "reasoned-call",
      "thinking-off",
      "large-integer",
      "draft-in-reasoning",
    ]);
    expect(results["reasoned-call"]).toMatchObject({
      status: "skip",
      reason: "The template shows no thinking.",
    });
    const { file, raw } = results["one-call"];
    expect([raw, file]).toEqual([TAGGED_CALL, expect.stringContaining(join("out", "template-cases"))]);
    expect((await run({ paths: [file] })).results).toMatchObject([
      { case: "template/one-call", status: "pass" },
    ]);
  });

  it("think first where the prompt always opens a think block", async () => {
    const results = await runWith(
      inventedTemplate({ ...SHAPES["JSON in markers"], thinking: "always" }),
      only("plain-answer", "one-call", "thinking-off"),
    );
    expect(results["plain-answer"].raw).toBe("That is simple.</muse>Hello! Where would you like to go?");
    expect(loadCase(results["one-call"].file)).toMatchObject({ thinkingOpen: true, guess: undefined });
    expect(results["thinking-off"].reason).toBe("The template's thinking cannot be switched off.");
  });

  it("are a guess where history never shows that block", async () => {
    const results = await runWith(
      inventedTemplate({ ...SHAPES["JSON in markers"], thinking: "hidden" }),
      only("one-call"),
    );
    expect(results["one-call"].reason).toMatch(
      /^A failure only warns here, since the prompt opens a think block/,
    );
  });

  it("ask for an effort where only that switches thinking on", async () => {
    const thinking = inventedTemplate({ ...SHAPES["JSON in markers"], thinking: "always" });
    const results = await runWith(
      `${thinking}{% if add_generation_prompt and not reasoning_effort %}</muse>{% endif %}`,
      only("reasoned-call", "one-call"),
    );
    const [thought, plain] = ["reasoned-call", "one-call"].map((name) => loadCase(results[name].file));
    expect(thought).toMatchObject({
      thinkingOpen: true,
      request: { chat_template_kwargs: { reasoning_effort: "high" } },
    });
    expect(plain).toMatchObject({ thinkingOpen: false, output: expect.stringMatching(/^<deed>/) });
  });

  it("end with the token that the template writes after calls", async () => {
    const ending = "{{ '<|wait|>' if message.tool_calls else '<|done|>' }}{% endfor %}";
    const results = await runWith(
      TAGGED.replace("<|done|>{% endfor %}", ending),
      only("one-call", "plain-answer"),
    );
    expect(loadCase(results["one-call"].file)).toMatchObject({ output: TAGGED_CALL, endToken: "<|wait|>" });
    expect(loadCase(results["plain-answer"].file).endToken).toBeUndefined();
  });

  it("get their arguments as text where the template wants that", async () => {
    const call = "<|deed|>{{ call.function.name }}<|with|>{{ '' + call.function.arguments }}<|so|>";
    expect((await runWith(inventedTemplate({ call }), only("one-call")))["one-call"].raw).toBe(
      '<|deed|>next_train<|with|>{"station":"Leiden"}<|so|>',
    );
  });

  it("leave out calls that it refuses or drops", async () => {
    const { call } = SHAPES["JSON in markers"];
    const refusing = await runWith(
      inventedTemplate({ call, between: "{{ raise_exception('One at a time') }}" }),
      only("parallel-calls"),
    );
    expect(refusing["parallel-calls"]).toMatchObject({
      status: "skip",
      reason: expect.stringContaining("One at a time"),
    });
    const dropping = await runWith(
      inventedTemplate({ call: `{% if loop.first %}${call}{% endif %}` }),
      only("parallel-calls"),
    );
    expect(dropping["parallel-calls"].reason).toBe("The template does not write all of these calls.");
  });

  it("are the same for a file with a byte order mark and CRLF", async () => {
    const withLines = TAGGED.replace("<deeds>", "<deeds>\n");
    const saved = await runWith(`\ufeff${withLines.replaceAll("\n", "\r\n")}`, only("one-call"));
    expect(saved["one-call"].raw).toBe((await runWith(withLines, only("one-call")))["one-call"].raw);
  });

  it("leave no file behind in a run without a report", async () => {
    const results = await runWith(TAGGED, { ...only("one-call"), json: undefined });
    expect(existsSync(results["one-call"].file)).toBe(false);
  });

  it("are written only if --grep selects them", async () => {
    const { file } = (await runWith(TAGGED, { grep: "^One call$" }))["one-call"];
    expect(readdirSync(dirname(file)).sort()).toEqual(["template-one-call.yaml", "template.jinja"]);
  });
});

describe("a case that a template wrote", () => {
  const scripted = { format: "hermes", output: "Hi", expect: { content: "Hi" } };
  const outcome = (reply, more) => {
    const result = judged(reply, { ...scripted, ...more });
    return [result.status, ...brief(result)];
  };

  it("only warns if its output is a guess", () => {
    expect(outcome({ content: "Ho" })).toEqual(["fail", "expectation:server", "parse-differs:server"]);
    expect(outcome({ content: "Ho" }, { guess: "it is" })).toEqual([
      "pass",
      "expectation:server?",
      "parse-differs:server?",
    ]);
  });

  it("warns where another renderer wrote it otherwise", () => {
    expect(outcome({ content: "Hi" })).toEqual(["pass"]);
    expect(outcome({ content: "Hi" }, { other_rendering: { renderer: "old", output: "Hi." } })).toEqual([
      "pass",
      "renderers-differ:unknown?",
    ]);
  });
});

describe("a template that cannot write a call", () => {
  it.each([
    [
      "has no tools",
      "{% for message in messages %}{{ message.content }}{% endfor %}",
      /shows no call when an earlier turn has one/,
    ],
    ["is broken", "{% for message in %}", /does not render without a binary .*Add --llama-server/],
    ["counts too far", "{% for i in range(10000000000) %}{% endfor %}", /a range is over the limit/],
    ["is too long", " ".repeat(1_000_001), /over the limit of 1000000 characters/],
    ["wants a file", "{% include 'package.json' %}", /does not render without a binary/],
  ])("is refused if it %s", async (_, template, message) => {
    await expect(runWith(template)).rejects.toThrow(message);
  });
});

describe("generated calls", () => {
  const TOOLS = toolsNamed(["write_file", "order_seeds", "draw_line"]);
  const generated = (tools, options) =>
    runWith(TAGGED, { generate: 12, ...options }, { "tools.json": tools });
  const outputs = (results) => Object.values(results).map(({ raw }) => raw);

  it("take the tools in turn, and depend only on the seed", async () => {
    const first = await generated(TOOLS);
    expect(Object.keys(first).slice(0, 4)).toEqual([
      "generated/1-1-write_file",
      "generated/1-2-order_seeds",
      "generated/1-3-draw_line",
      "generated/1-4-write_file",
    ]);
    expect([Object.keys(first).length, listNotPassing(first)]).toEqual([12, []]);
    expect(outputs(await generated(TOOLS))).toEqual(outputs(first));
    expect(outputs(await generated(TOOLS, { seed: 2 }))).not.toEqual(outputs(first));
  });

  it("are the same from a request of any API, and from an MCP list", async () => {
    const named = (field) =>
      TOOLS.map(({ function: { name, description, parameters } }) => ({
        name,
        description,
        [field]: parameters,
      }));
    const inNamespace = [
      { type: "web_search" },
      { type: "namespace", name: "all", tools: named("parameters") },
    ];
    const wanted = outputs(await generated(TOOLS, { generate: 3 }));
    for (const file of [
      { tools: named("input_schema") },
      { result: { tools: named("inputSchema") } },
      { request: { tools: inNamespace } },
    ])
      expect(outputs(await generated(file, { generate: 3 }))).toEqual(wanted);
  });

  it("are skipped where no value fits, and refused without tools", async () => {
    const parameters = {
      type: "object",
      properties: { code: { type: "string", pattern: "^Z{9}$" } },
      required: ["code"],
    };
    expect(Object.values(await generated([{ name: "odd", parameters }], { generate: 1 }))).toMatchObject([
      { status: "skip", reason: expect.stringContaining("fits the tool's schema") },
    ]);
    await expect(generated([])).rejects.toThrow(/tools.json holds no tools/);
    await expect(generated(TOOLS, { tools: undefined })).rejects.toThrow(/--generate needs --tools/);
  });

  it("fit their schema, and come with keys in any order, empty values and indentation", () => {
    const root = {
      type: "object",
      properties: {
        text: { type: "string", maxLength: 30 },
        size: { type: "integer", exclusiveMinimum: 100, maximum: 103 },
        when: { type: "string", format: "date" },
        parts: { type: "array", items: { $ref: "#" } },
      },
      required: ["text", "size"],
    };
    const drawn = fc
      .sample(fc.integer(), { seed: 14, numRuns: 150 })
      .map((seed) => drawArguments({ dice: new Dice(`${seed}`), root, markers: ["<deeds>"] }));
    expect(drawn.filter((values) => !values || violation(root, JSON.stringify(values)))).toEqual([]);
    expect(drawn.map(({ text }) => text)).toEqual(
      expect.arrayContaining(["", "It begins with <deeds> here", expect.stringMatching(/^ {4}\w/)]),
    );
    expect(new Set(drawn.map((values) => Object.keys(values)[0])).size).toBe(4);
    expect(drawn.some(({ parts }) => parts?.[0]?.parts?.length === 0)).toBe(true);
  });
});
