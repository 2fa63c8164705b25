// On a real binary: cases about the request, formats that are only guessed, and the puppet's own limits.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { sortUserFlags } from "../../src/engines/llama-cpp/puppet/user-flags.ts";
import { noteCase } from "../support/cases.js";
import { brief, cleanUp, conform, results, scratch, startRecorder } from "../support/cli.js";
import { har } from "../support/har.js";
import { libraryResults } from "../support/library.js";
import { build } from "../support/needs.js";
import { scriptedModel, TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chatText, completion, NOTE_REQUEST, noteCall } from "../support/traffic.js";

afterAll(cleanUp);

const EACH_MESSAGE = "{%- for message in messages -%}";
const inLoop = (code) => TEST_TEMPLATE.replace(EACH_MESSAGE, EACH_MESSAGE + code);
const FUSSY = inLoop(
  "{%- if message.content == 'Late.' -%}{{- raise_exception('Say it first.') -}}{%- endif -%}",
);
const DROPS_RESULTS = TEST_TEMPLATE.replace(
  "(message.content or '')",
  "('' if message.role == 'tool' else message.content or '')",
);
const loop = (turns) =>
  Array.from({ length: turns }, (_, turn) => [
    {
      role: "assistant",
      content: "",
      tool_calls: [
        {
          id: `c${turn}`,
          type: "function",
          function: { name: "post_note", arguments: `{"text":"n${turn}"}` },
        },
      ],
    },
    { role: "tool", tool_call_id: `c${turn}`, content: `Posted as number ${turn}` },
  ]).flat();

it("passes only parsing flags on to the puppet's server", () => {
  const given = [
    "--agent",
    "--tools",
    "all",
    "--mcp-servers-config",
    "m.json",
    "--reasoning-budget",
    "-1",
    "-sp",
  ];
  expect(sortUserFlags(given)).toEqual({
    passed: ["--reasoning-budget", "-1", "-sp"],
    leftOut: ["--agent", "--tools", "--mcp-servers-config"],
  });
});

describeWith([build(9222)], "on a binary", () => {
  const binary = ["--llama-server", `new=${build(9222).path}`];
  const outcomes = (run) => run.results.map((result) => [result.status, ...brief(result)].join(" "));
  const withTemplate = (cases) =>
    Object.fromEntries(
      Object.entries(cases).map(([name, data]) => [
        `cases/${name}.json`,
        { version: 1, template: "t.jinja", ...data },
      ]),
    );

  it("a case without output is judged by its request, and can be minimized and tried with a mended template", async () => {
    const messages = [{ role: "system", content: "Late." }, ...NOTE_REQUEST.messages];
    const cwd = scratch({
      "cases/t.jinja": FUSSY,
      "mended.jinja": TEST_TEMPLATE,
      ...withTemplate({
        a: { request: { ...NOTE_REQUEST, messages }, expect: { content: "Never said" } },
        b: { request: { ...NOTE_REQUEST, tool_choice: "required" } },
        c: { request: NOTE_REQUEST, template: undefined },
      }),
    });
    const run = await results(binary, { cwd });
    expect([run.code, ...outcomes(run)]).toEqual([1, "fail server-error:template", "pass", "skip"]);
    expect(run.results[0].findings[0].message).toMatch(
      /Say it first\. The cause is messages\[0\], with the role system\.$/,
    );

    const mended = await results([...binary, "--template", "mended.jinja"], { cwd });
    expect([mended.code, ...outcomes(mended)]).toEqual([0, "pass", "pass", "pass"]);
    expect(mended.stdout).toContain("its expect was not checked");

    await conform(["minimize", "cases/a.json", ...binary, "--out", "small.json"], { cwd });
    const { request } = JSON.parse(readFileSync(join(cwd, "small.json"), "utf8"));
    expect([request.tools ?? [], request.messages[0].content]).toEqual([[], "Late."]);
  });

  it("a promoted case keeps failing for its template's fault, until that is mended", async () => {
    const model = scriptedModel({ template: DROPS_RESULTS });
    const cwd = scratch({ "mended.jinja": TEST_TEMPLATE });
    const recorder = await startRecorder(["--", ...model.command(build(9222))], { cwd });
    const messages = [...NOTE_REQUEST.messages, ...loop(1), { role: "user", content: "And?" }];
    await chatText(recorder.url, await model.cue(recorder.url, { ...NOTE_REQUEST, messages }, "Done."));
    await recorder.waitFor(/#1 FAIL/);
    await recorder.stop();
    await conform(["promote", "recordings"], { cwd });

    const replayed = await libraryResults(["cases", "recordings", ...binary], { cwd });
    expect(outcomes(replayed)).toEqual(Array(2).fill("fail prompt-mismatch:template"));
    expect(outcomes(await libraryResults([...binary, "--template", "mended.jinja"], { cwd }))).toEqual([
      "pass",
    ]);
  });

  it("a promoted case does not pass on a plain answer if its fault lay in a reply that was not captured", async () => {
    const reply = completion({ content: '<tool_call>{"name": "list_alarms", "arguments": {}}</tool_call>' });
    const cwd = scratch({ "a.har": har({ reply }), "t.jinja": TEST_TEMPLATE });
    await conform(["promote", "a.har"], { cwd });
    expect(readdirSync(join(cwd, "cases"))).toHaveLength(1);
    const run = await libraryResults([...binary, "--template", "t.jinja"], { cwd });
    expect([run.code, ...outcomes(run)]).toEqual([2, "skip"]);
  });

  it("a call that the request's stop string cuts is the client's doing", async () => {
    const stopping = (stop) =>
      noteCase("one; two", { request: { ...NOTE_REQUEST, stop }, expect: {}, promoted_for: ["output-cut"] });
    const cwd = scratch({
      "cases/t.jinja": TEST_TEMPLATE,
      ...withTemplate({ a: stopping([";"]), b: stopping(["three"]) }),
    });
    const [cut, whole] = (await libraryResults([...binary, "--cuts", "0"], { cwd })).results;
    expect([cut.status, brief(cut)[0], whole.status]).toEqual(["fail", "output-cut:client", "pass"]);
    expect(cut.findings.map(({ layer }) => layer)).not.toContain("model");
  });

  it("the recorder tells a stop string and a limit from a broken call, and a promoted case is cut again", async () => {
    const model = scriptedModel();
    const recorder = await startRecorder(["--", ...model.command(build(9222))]);
    const { cwd } = recorder;
    const request = await model.cue(recorder.url, NOTE_REQUEST, noteCall("one; two"));
    for (const more of [{ stop: [";"] }, { max_tokens: 44 }, { stop: ["three"] }])
      await chatText(recorder.url, { ...request, ...more });
    await recorder.waitFor(/#3 /);
    await recorder.stop();
    const firstFindings = (run) =>
      run.results.map(({ status, findings: [first] }) => [status, first?.layer, first?.message]);
    const stopped = ["fail", "client", 'The request\'s stop string ";" ended the output inside a call.'];
    expect(firstFindings(await libraryResults(["recordings"], { cwd }))).toEqual([
      stopped,
      ["pass", "client", "The request's limit of 44 tokens ended the output inside a call."],
      ["pass", undefined, undefined],
    ]);
    await conform(["promote", "recordings", "--exchange", "1"], { cwd });
    expect(firstFindings(await libraryResults(binary, { cwd }))).toEqual([stopped]);
  });

  it("a template that only mentions <tool_call> is not taken for Hermes, and no case vanishes", async () => {
    const lookalike = TEST_TEMPLATE.replace("<function=", "<invoke=").replace("</function>", "</invoke>");
    const output = '<tool_call>\n{"name": "post_note", "arguments": {"text": "x"}}\n</tool_call>';
    const cwd = scratch({
      "t.jinja": lookalike,
      "cases/hermes.json": noteCase("x", { format: "hermes", output }),
      "cases/other.json": noteCase("x"),
    });
    const run = await libraryResults([...binary, "--template", "t.jinja"], { cwd });
    expect([run.code, ...run.results.map(({ reason }) => reason)]).toEqual([
      2,
      expect.stringContaining("written for another format"),
      expect.stringContaining("written for another format"),
    ]);
  });

  it("thinking is never switched off for an output that thinks", async () => {
    const closed = "{%- if not enable_thinking -%}{{- '</think>' -}}{%- endif -%}";
    const alwaysOpens = TEST_TEMPLATE.replace("assistant\\n' -}}", `assistant\\n<think>\\n' -}}${closed}`);
    const saying = (output) => noteCase("", { output, thinking_open: false, expect: { content: "Hi" } });
    const cases = withTemplate({ a: saying("<think>Hm.</think>Hi"), b: saying("Hi") });
    const run = await libraryResults(binary, { cwd: scratch({ "cases/t.jinja": alwaysOpens, ...cases }) });
    expect(outcomes(run)).toEqual(["skip", "pass"]);
  });

  it("a large case passes, or is an error that names the puppet's limit", async () => {
    const messages = [...NOTE_REQUEST.messages, ...loop(400)];
    const cases = withTemplate({
      a: noteCase("a line of the file\n".repeat(55_000)),
      b: { ...noteCase("x"), request: { ...NOTE_REQUEST, messages }, output: noteCall("x") },
    });
    const run = await libraryResults([...binary, "--no-stream"], {
      cwd: scratch({ "cases/t.jinja": TEST_TEMPLATE, ...cases }),
    });
    expect(outcomes(run)).toEqual(["error", "pass"]);
    expect(run.results[0].reason).toContain("the puppet's limit is 250000");
  });
});
