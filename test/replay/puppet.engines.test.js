import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { toolsNamed } from "../corpus/tools.js";
import { brief, cleanUp, inRepo, results, scratch, start } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build, templates } from "../support/needs.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { NOTE_REQUEST, noteCall } from "../support/traffic.js";

afterAll(cleanUp);

const BUILDS = [6402, 6441, 8224, 9222];
const on = (...numbers) => numbers.flatMap((number) => ["--llama-server", `${number}=${build(number).path}`]);
const withTemplates = (...args) => results([...args, "--templates", templates.path]);

function table({ results: all }) {
  const rows = {};
  for (const { case: id, status, findings } of all)
    rows[id] = [
      ...(rows[id] ?? []),
      status === "pass" && findings.some(({ layer }) => layer === "server") ? "warn" : status,
    ];
  return Object.values(rows).map((row) => row.join(" "));
}

const VERDICTS = [
  "fail warn warn fail",
  "fail pass pass pass",
  "blocked blocked blocked blocked",
  "pass pass pass pass",
  // The two oldest builds force JSON on Qwen3-Coder, whose template writes tags.
  "fail fail pass fail",
];

describeWith([...BUILDS.map(build), templates], "the known verdicts", () => {
  it("hold for the bundled cases, and show two regressions in 9222", async () => {
    const cases = [
      "deepseek-v3.1/call-in-unclosed-think",
      "deepseek-v3.1/text-and-two-calls",
      "harmony/bare-recipient",
      "harmony/reasoned-call",
      "qwen3-coder/indented-line",
    ];
    const run = await withTemplates(...cases.map((id) => inRepo("cases", `${id}.yaml`)), ...on(...BUILDS));
    expect(table(run)).toEqual(VERDICTS);
    expect(brief(run.results[3])).toContain("call-in-reasoning:server");
    expect(run.results[11]).toMatchObject({
      blocked_at: 91,
      reason: 'The server\'s grammar refused "n" at character 91.',
    });
    expect(run.stdout).toContain(
      `- expected "    yield row"\n      + actual   "   yield row"\n${" ".repeat(21)}^`,
    );
  });
});

describeWith([...BUILDS.map(build), templates], "the reference cases", () => {
  it("give the measured verdicts", async () => {
    expect(table(await withTemplates(inRepo("test/reference/cases"), ...on(...BUILDS)))).toEqual(VERDICTS);
  });
});

describeWith([build(9222), templates], "the puppet on publishers' templates", () => {
  it("speaks every format", async () => {
    const run = await withTemplates("--grep", "/one-call$", ...on(9222));
    const notPassing = run.results.filter(({ status, raw }) => raw !== null && status !== "pass");
    // Both are faults of this build: docs/reference/known-faults.md has them.
    expect(notPassing.map(({ format, status }) => `${format} ${status}`)).toEqual([
      "deepseek-r1 fail",
      "granite fail",
    ]);
    expect(run.results.find(({ format }) => format === "pythonic").reason).toMatch(
      /before the closing markers/,
    );
  });

  it("fails only the case that crashes the server", async () => {
    const run = await withTemplates("--grep", "functionary.*/(parallel-calls|plain-answer)", ...on(9222));
    expect(run.results.map((result) => [result.status, ...brief(result)])).toEqual([
      ["fail", "server-error:server"],
      ["pass"],
    ]);
    expect(run.results[0].findings[0].message).toContain("SIGABRT");
  });

  it("sets the thinking switch that a case needs, and skips where there is none", async () => {
    const open = {
      version: 1,
      request: NOTE_REQUEST,
      thinking_open: true,
      output: "Hm.</think>Hi.",
      expect: { reasoning_content: "Hm.", content: "Hi." },
    };
    const switchedOff = {
      ...NOTE_REQUEST,
      chat_template_kwargs: { thinking: false, enable_thinking: false },
    };
    const cases = scratch({
      "a.json": { ...open, format: "deepseek-v3.1", request: switchedOff },
      "b.json": { ...open, format: "hermes" },
    });
    expect(table(await withTemplates(cases, ...on(9222)))).toEqual(["pass", "skip"]);
  });

  it("runs the user's own template on the cases that fit it", async () => {
    const run = await libraryResults([
      "--template",
      join(templates.path, "GLM-4.7-Flash.jinja"),
      ...on(9222),
    ]);
    expect(run.results.map(({ case: id, status }) => `${id} ${status}`)).toContain(
      "glm/one-line-layout pass",
    );
    const odd = run.results.filter(({ format, status }) => format !== "glm" || status === "fail");
    // This build loses a value's leading space.
    expect(odd.map(({ case: id }) => id)).toEqual(["template/indented-code"]);
  });
});

describeWith([build(9222)], "the puppet", () => {
  const noteCase = (text, request = NOTE_REQUEST, more) => ({
    version: 1,
    template: "t.jinja",
    request,
    output: noteCall(text),
    expect: { tool_calls: [{ name: "post_note", arguments: { text } }] },
    ...more,
  });
  const folderOf = (...cases) =>
    scratch({
      "t.jinja": TEST_TEMPLATE,
      ...Object.fromEntries(cases.map((data, index) => [`${index}.json`, data])),
    });

  it("says its script whatever the request holds", async () => {
    const content = [
      { type: "text", text: "An icon: \u{f0041}" },
      { type: "image_url", image_url: { url: "data:," } },
    ];
    const awkward = {
      ...NOTE_REQUEST,
      messages: [{ role: "user", content }],
      temperature: 2,
      repeat_penalty: 9,
      ignore_eos: true,
      max_completion_tokens: 1,
      n: 2,
    };
    const run = await libraryResults([
      folderOf(noteCase("▁ and \u{f0041} and 😀", awkward), noteCase("<|im_end|> <think>")),
      ...on(9222),
    ]);
    expect(table(run)).toEqual(["pass", "pass"]);
  });

  it("replays a long conversation with 40 tools and a 50 kB argument, and then a short one", async () => {
    const text = Array.from({ length: 1700 }, (_, line) => `line ${line}: "é▁"\tif (a < ${line * 31})`).join(
      "\n",
    );
    const [other] = toolsNamed(["write_file"]);
    const tools = [
      ...NOTE_REQUEST.tools,
      ...Array.from({ length: 39 }, (_, index) => ({
        ...other,
        function: { ...other.function, name: `tool_${index}` },
      })),
    ];
    const long = noteCase(text.replaceAll("▁", "_").concat("▁"), {
      messages: [0, 7, 99].map((from) => ({ role: "user", content: text.slice(from) })),
      tools,
    });
    expect(table(await libraryResults([folderOf(long, noteCase("short")), ...on(9222)]))).toEqual([
      "pass",
      "pass",
    ]);
  });

  it("keeps its cues out of a prefill, which the server gives back", async () => {
    const request = { messages: [...NOTE_REQUEST.messages, { role: "assistant", content: "One," }] };
    const run = await libraryResults([
      folderOf({ version: 1, template: "t.jinja", request, output: " two." }),
      ...on(9222),
    ]);
    expect(run.results[0].attempts.map(({ reply }) => reply.content.replace("One,", ""))).toEqual([
      " two.",
      " two.",
      " two.",
    ]);
    expect(run.results[0].findings).toEqual([]);
  });

  it("passes on the flags that a case needs", async () => {
    const run = await libraryResults([
      folderOf(noteCase("hi", NOTE_REQUEST, { server_args: ["--skip-chat-parsing"] })),
      ...on(9222),
    ]);
    expect(run.results[0].reply).toEqual({ role: "assistant", content: noteCall("hi") });
  });

  it("leaves no server and no file behind on Ctrl-C", async () => {
    const TMPDIR = scratch();
    const cases = folderOf(...Array.from({ length: 900 }, () => noteCase(" spaced")));
    const run = start([cases, ...on(9222)], { env: { TMPDIR } });
    await run.waitFor(/FAIL/);
    expect(readdirSync(TMPDIR)).not.toEqual([]);
    expect((await run.stop()).code).toBe(130);
    expect([readdirSync(TMPDIR), readdirSync(join(run.cwd, "reports"))]).toEqual([[], [".gitignore"]]);
    const { spawnSync } = await import("node:child_process");
    await expect.poll(() => spawnSync("pgrep", ["-f", TMPDIR]).status).toBe(1);
  });
});
