import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { TRAIN, toolsNamed } from "../corpus/tools.js";
import { brief, cleanUp, conform, inRepo, results, scratch, startRecorder } from "../support/cli.js";
import { completion, mockServer } from "../support/traffic.js";
import { HERMES_LIKE, inventedTemplate, SHAPES, TAGGED, TAGGED_CALL } from "./invented.js";

afterAll(cleanUp);

const parsed = async (files, source, input) => {
  const { stdout, stderr, code } = await conform(["parse", "--template", source], {
    cwd: scratch(files),
    input,
  });
  return code === 0 ? JSON.parse(stdout) : stderr;
};
const CALLING_TRAIN = {
  tool_calls: [{ function: { name: TRAIN.name, arguments: expect.stringContaining("Leiden") } }],
};

it("parses with the format of a template, and sees that its prompt opened the thinking", async () => {
  const files = { "model.jinja": inventedTemplate({ ...SHAPES["tagged arguments"], thinking: "always" }) };
  expect(await parsed(files, "model.jinja", `Hm.</muse>${TAGGED_CALL}`)).toMatchObject({
    ...CALLING_TRAIN,
    reasoning_content: "Hm.",
  });
  expect(await parsed({ "chat.jinja": "{{ messages[0].content }}" }, "chat.jinja", "Hi")).toMatch(
    /shows no format.*--format/,
  );
});

it("takes the publisher's response_template where the template writes no call", async () => {
  const chat_template =
    "Put calls in <deed> tags. {% for message in messages %}{{ message.content }}{% endfor %}";
  const response_template = {
    fields: { tool_calls: { open: "<deed>", close: "</deed>", repeats: true, content: "json" } },
  };
  const output = `<deed>${JSON.stringify(TRAIN)}</deed>`;
  const files = {
    "tokenizer_config.json": { chat_template, response_template },
    "chat_template.jinja": chat_template,
  };
  for (const source of Object.keys(files))
    expect(await parsed(files, source, output)).toMatchObject(CALLING_TRAIN);
});

it("stops a template that never ends, and one that fills the memory", async () => {
  const cwd = scratch({
    "slow.jinja": "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
    "large.jinja":
      "{% set all = namespace(list=[1]) %}{% for a in range(99) %}{% set all.list = all.list + all.list %}{% endfor %}",
  });
  const runs = await Promise.all(
    ["slow.jinja", "large.jinja"].map((file) => conform(["--template", file], { cwd })),
  );
  for (const run of runs)
    expect(run).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^conform: .*more than 5 s or 256 MB[^\n]*\n$/),
    });
});

it("does not take the cases that the last run wrote for the user's own", async () => {
  const cwd = scratch({ "model.jinja": TAGGED, "tools.json": toolsNamed([TRAIN.name]) });
  const flags = [".", "--template", "model.jinja", "--generate", "1", "--tools", "tools.json"];
  expect((await conform([...flags, "--seed", "2"], { cwd })).code).toBe(0);
  expect((await results(flags, { cwd })).results.map((result) => result.case)).toEqual([
    "generated/1-1-next_train",
  ]);
});

it("keeps a declared format in a recording and in its case, so that both open without the module", async () => {
  const content = `starttoolcall${JSON.stringify(TRAIN)}endtoolcall`;
  const reply = JSON.stringify({ ...JSON.parse(completion({ content })), __verbose: { content } });
  const upstream = await mockServer((_, response) =>
    response.setHeader("content-type", "application/json").end(reply),
  );
  const recorder = await startRecorder([
    "--upstream",
    upstream.url,
    "--formats",
    inRepo("examples/rubra.js"),
  ]);
  const body = JSON.stringify({
    messages: [{ role: "user", content: "When?" }],
    tools: toolsNamed([TRAIN.name]),
  });
  await (await fetch(`${recorder.url}/v1/chat/completions`, { method: "POST", body })).text();
  await recorder.waitFor(/^#1 /m);
  const { cwd } = await recorder.stop();

  const [recorded] = (await results(["recordings"], { cwd })).results;
  expect([recorded.format, brief(recorded)[0]]).toEqual(["rubra", "call-in-content:server"]);
  await conform(["promote", "recordings"], { cwd });
  expect(readFileSync(join(cwd, "cases", readdirSync(join(cwd, "cases"))[0]), "utf8")).toContain(
    "format_declaration:",
  );
  expect((await results(["cases"], { cwd })).results).toMatchObject([{ format: "rubra", status: "pass" }]);
});

it.for([
  ["on one line", "", ["glm/one-line-layout"]],
  ["on several lines", "{{ '\\n' }}", ["glm/one-call"]],
])("runs the bundled cases of a template that lays its calls out %s", async ([, gap, expected]) => {
  const parameter = `${gap}{{ '<arg_key>' + key + '</arg_key>' }}${gap}<arg_value>{{ value }}</arg_value>`;
  const call = `<tool_call>{{ call.function.name }}{% for key, value in call.function.arguments | items %}${parameter}{% endfor %}${gap}</tool_call>`;
  const cwd = scratch({ "model.jinja": inventedTemplate({ call }) });
  const run = await results(["--template", "model.jinja", "--grep", "glm/one-"], { cwd });
  expect(run.results.map((result) => result.case)).toEqual(expected);
});

it.for([
  ["</think>", ["hermes/one-call"]],
  ["<think></think>", ["hermes/one-call", "hermes/reasoned-call"]],
])("takes a model to think only if its template opens a think block: %s", async ([tags, expected]) => {
  const cwd = scratch({ "model.jinja": `{# ${tags} #}${HERMES_LIKE}` });
  const run = await results(["--template", "model.jinja", "--grep", "hermes/(one|reasoned)-call"], { cwd });
  expect(run.results.map((result) => result.case)).toEqual(expected);
});
