import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, it } from "vitest";
import { wordsOfCommand } from "../../src/util/text.ts";
import { AGENTS, leftAsText } from "../rebuilt/logs.js";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, results, scratch, startRecorder } from "../support/cli.js";
import { build } from "../support/needs.js";
import { scriptedModel, startServer, TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chat, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { HERMES_LIKE } from "../templates/invented.js";
import { DROPS_LATE_SYSTEM, REFUSES_LATE_SYSTEM, runDoctor, templateWith } from "./support.js";

afterAll(cleanUp);

const [older, newer] = [build(8224), build(9222)];
const LATE_SYSTEM = {
  ...NOTE_REQUEST,
  messages: [...NOTE_REQUEST.messages, { role: "system", content: "Mind the heron." }],
};

const examineCase = (data, template, ...args) =>
  runDoctor(["case.json", "--template", "own.jinja", "--llama-server", `new=${newer.path}`, ...args], {
    files: { "case.json": data, "own.jinja": template },
  });

describeWith([older, newer], "doctor, on cases", () => {
  it("says that a case which passes works", async () => {
    expect(await examineCase(noteCase("hi"), TEST_TEMPLATE)).toMatchObject({
      code: 0,
      check: { verdict: "works" },
    });
  });

  it.each([
    ["refuses", REFUSES_LATE_SYSTEM],
    ["drops", DROPS_LATE_SYSTEM],
  ])("mends a template that %s a late system message, which then reaches the prompt", async (_, template) => {
    const { check, cwd } = await examineCase(noteCase("hi", { request: LATE_SYSTEM }), template);
    expect(check).toMatchObject({
      verdict: "fixable",
      fix: { template: `${cwd}/conform-fixes/merge-system.jinja` },
    });
    const again = await results(
      ["case.json", "--template", check.fix.template, "--llama-server", newer.path],
      { cwd },
    );
    expect(again.results).toMatchObject([{ status: "pass", findings: [] }]);
  });

  it("maps an effort that the template refuses to the nearest that it knows", async () => {
    const template = templateWith(
      "{%- if reasoning_effort is defined and reasoning_effort not in ['low', 'xhigh'] -%}{{- raise_exception('No such effort.') -}}{%- endif -%}",
    );
    const request = { ...NOTE_REQUEST, chat_template_kwargs: { reasoning_effort: "high" } };
    const { check, cwd } = await examineCase(noteCase("hi", { request }), template);
    expect(check.fix.template).toBe(`${cwd}/conform-fixes/map-effort.jinja`);
  });

  it("takes out the one keyword that breaks the grammar", async () => {
    const text = { type: "string", minLength: 1 };
    const codes = { type: "array", items: { type: "string", pattern: "^(?=A)\\w+$" } };
    const parameters = { type: "object", properties: { text, codes }, required: ["text"] };
    const tools = [{ type: "function", function: { name: "post_note", description: "Posts.", parameters } }];
    const { check } = await examineCase(
      noteCase("hi", { request: { ...NOTE_REQUEST, tools } }),
      TEST_TEMPLATE,
    );
    expect(check).toMatchObject({ verdict: "fixable", fix: { adapters: ["relax-schemas"] } });
    expect(readFileSync(check.fix.config, "utf8")).toMatch(/relax:\n {2}- '"pattern":.*\n$/);
  });

  it.each([
    [["--ssl-cert-file", "a.pem", "--ssl-key-file", "a.key"], "broken"],
    [["--log-disable"], "fixable"],
  ])("prints no proxy that cannot start with %j", async (args, verdict) => {
    const { check } = await examineCase(noteCase("  hi"), TEST_TEMPLATE, "--", newer.path, ...args);
    expect(check.verdict).toBe(verdict);
    expect(check.fix?.command ?? "").not.toContain(args[0]);
  });

  it("says so when nothing helps, and its commands make a bundle", async () => {
    const template = templateWith(
      "{%- if 'heron' in (message.content or '') -%}{{- raise_exception('No birds.') -}}{%- endif -%}",
    );
    const { code, check, stdout, cwd } = await examineCase(
      noteCase("hi", { request: LATE_SYSTEM }),
      template,
    );
    expect(check).toMatchObject({ verdict: "broken", cause: expect.stringContaining("No birds.") });
    expect(check.fix).toBeUndefined();
    expect(check.tried).toContain("Let the proxy merge system messages.");
    expect(stdout).toContain("Nothing cured it.");
    expect(code).toBe(1);
    for (const command of check.report_commands)
      expect(await conform(wordsOfCommand(command).slice(1), { cwd })).toMatchObject({ code: 0 });
  });
});

describeWith([older, newer], "doctor, on recordings", () => {
  let model;
  beforeAll(() => {
    model = scriptedModel();
  });

  async function postNote(url, text) {
    const reply = await (await chat(url, await model.cue(url, NOTE_REQUEST, noteCall(text)))).json();
    return JSON.parse(reply.choices[0].message.tool_calls[0].function.arguments).text;
  }

  async function record(...texts) {
    const recorder = await startRecorder(["--", ...model.command(newer)]);
    for (const text of texts) await postNote(recorder.url, text);
    await recorder.stop();
    return recorder.folder;
  }

  it("cures a lost space with another build if one is given, and else with a config that works", async () => {
    const folder = await record("fine", "  one", "  two");
    const own = [folder, "--llama-server", `new=${newer.path}`];
    const withOther = await runDoctor([...own, "--llama-server", `old=${older.path}`]);
    expect(withOther.check.fix.steps).toHaveLength(1);

    const { diagnosis, check, stdout, cwd } = await runDoctor(own);
    expect(diagnosis.checks).toHaveLength(1);
    expect(check).toMatchObject({
      verdict: "fixable",
      fix: { repair: true },
      similar: [expect.stringMatching(/#3$/)],
    });
    expect(stdout).toContain("Known as leading-space-lost, gone by build 9749");
    const proxy = await startRecorder(["--config", check.fix.config, "--", ...model.command(newer)], { cwd });
    expect(await postNote(proxy.url, "  three")).toBe("  three");
  });

  it("says that a healthy recording works", async () => {
    const { code, check } = await runDoctor([await record("fine"), "--llama-server", newer.path]);
    expect([code, check.verdict]).toEqual([0, "works"]);
  });

  it("tries only the proxy on a live server, and says so", async () => {
    const strict = scriptedModel({ template: REFUSES_LATE_SYSTEM });
    const { url } = await startServer(strict.command(newer));
    const cued = await strict.cue(url, NOTE_REQUEST, noteCall("hi"));
    const instructions = ["Be brief.", "Mind the heron."].map((content) => ({ role: "system", content }));
    const request = { ...cued, messages: [...instructions, ...cued.messages] };
    const { check } = await runDoctor(["case.json", "--server", url], {
      cwd: scratch({ "case.json": noteCase("hi", { request, live: true }) }),
    });
    expect(check.fix).toMatchObject({ adapters: ["merge-system"], verified_on: "live" });
    expect(check.fix.command).toContain(`--upstream ${url}`);
  });
});

describeWith([newer], "the repair of a call in an agent's log", () => {
  it.each([
    ["writes calls so", TEST_TEMPLATE, "fixable"],
    ["has another format", HERMES_LIKE, "broken"],
  ])("goes by the server's template, which %s", async (_, template, verdict) => {
    const files = { "log.jsonl": AGENTS.pi.write([leftAsText(AGENTS.pi.read)]), "own.jinja": template };
    const args = ["log.jsonl", "--template", "own.jinja", "--llama-server", newer.path];
    const { diagnosis } = await runDoctor(args, { files });
    expect(diagnosis.checks.find(({ subject }) => subject.startsWith("log.jsonl")).verdict).toBe(verdict);
  });
});
