// `--client` on real servers.
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { minimize, run } from "../../dist/index.js";
import { CLIENTS, cued } from "../apis/clients.js";
import { brief, cleanUp, conform, inRepo, results, scratch, startRecorder } from "../support/cli.js";
import { har } from "../support/har.js";
import { build, templates } from "../support/needs.js";
import { scriptedModel, startServer, TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { completion, noteCall } from "../support/traffic.js";

afterAll(cleanUp);

const EACH_MESSAGE = "{%- for message in messages -%}";
const SYSTEM_FIRST = TEST_TEMPLATE.replace(
  EACH_MESSAGE,
  `${EACH_MESSAGE}{%- if message.role == 'system' and not loop.first -%}{{- raise_exception('Say it first.') -}}{%- endif -%}`,
);

const outcomes = (all) =>
  Object.fromEntries(all.map((result) => [result.case, [result.status, ...brief(result)].join(" ")]));

describeWith([build(9222)], "on the puppet", () => {
  const llamaServer = [build(9222).path];
  const folder = scratch({ "any.jinja": TEST_TEMPLATE, "first.jinja": SYSTEM_FIRST });
  const runOn = (template, options) =>
    run({ llamaServer, template: join(folder, template), stream: false, ...options });

  it("passes all of an agent's requests on a template that takes them", async () => {
    const { results: all, exitCode } = await runOn("any.jinja", {
      client: ["Claude-Code", "pi", "pi"],
      grep: "^profile$",
    });
    expect([exitCode, all.length, ...new Set(Object.values(outcomes(all)))]).toEqual([0, 12, "pass"]);
  });

  it("fails an agent's edit where the doctor does, on a build that loses its indentation", async () => {
    const { results: all } = await runOn("any.jinja", {
      client: ["opencode"],
      grep: "opencode/.*-call$|indented",
    });
    expect(all.map((result) => [result.case, result.status])).toEqual([
      ["opencode/read-call", "pass"],
      ["opencode/edit-call", "fail"],
      ["template/indented-code", "fail"],
    ]);
  });

  it("fails only the agents that send a later system message, and the failure can be minimized", async () => {
    const client = ["claude-code", "codex", "opencode"];
    const { results: all } = await runOn("first.jinja", { client, grep: "-request" });
    expect(outcomes(all)).toEqual({
      "claude-code/first-request": "fail server-error:template",
      "codex/first-request": "fail server-error:template",
      "opencode/first-request": "pass",
      "opencode/title-request": "pass",
    });
    const template = join(folder, "first.jinja");
    const small = await minimize({
      file: all[0].file,
      llamaServer,
      template,
      out: join(scratch(), "small.yaml"),
    });
    expect(small.case.request.messages.map(({ role }) => role)).toEqual(["user", "system"]);
  });

  it("finds that Codex loses its namespaced tools, and warns that it cannot send an image", async () => {
    const { results: all } = await runOn("any.jinja", { client: ["codex"], grep: "tool-loop|image" });
    expect(
      all.map(({ findings }) => findings.map(({ severity, message }) => `${severity}: ${message}`)),
    ).toEqual([
      [expect.stringMatching(/^error: .* leaves out custom and namespaced tools/)],
      [expect.stringMatching(/^warning: .*HTTP 400.*Output of tool call/)],
    ]);
    expect(all.map(({ status }) => status)).toEqual(["fail", "skip"]);
  });

  it("takes one request of each kind from a recording", async () => {
    const said = (...roles) => ({
      messages: roles.map((role, index) => ({ role, content: `Text ${index} of ${roles.length}.` })),
      reply: completion({ content: "Hi" }),
    });
    const recording = har(
      said("user", "assistant", "user"),
      said("user", "assistant", "user", "assistant", "user"),
      said("user", "system", "user"),
    );
    const client = [join(scratch({ "t.har": recording }), "t.har")];
    expect(outcomes((await runOn("first.jinja", { client })).results)).toEqual({
      "t.har#1": "pass",
      "t.har#3": "fail server-error:template",
    });
  });
});

describeWith([build(9222), templates], "with a publisher's template", () => {
  it("Qwen3.5 refuses Claude Code and Codex, and takes pi", async () => {
    const { results: all } = await run({
      client: ["claude-code", "codex", "pi"],
      grep: "first-request",
      llamaServer: [build(9222).path],
      template: join(templates.path, "Qwen3.5-4B.jinja"),
    });
    expect(Object.values(outcomes(all))).toEqual([
      "fail server-error:template",
      "fail server-error:template",
      "pass",
    ]);
  });
});

describeWith([build(9222)], "with a running server", () => {
  it("sends a profile, and skips the image that a model without vision cannot take", async () => {
    const { url } = await startServer(scriptedModel().command(build(9222), "--predict", "4"));
    const { results: all } = await run({ client: ["pi"], server: [url], grep: "image|first", stream: false });
    expect(all[0].detail.prompt).toContain("/project/start.txt");
    expect(all[1]).toMatchObject({ status: "skip", reason: expect.stringContaining("takes no images") });
  });

  it("warns of what an SDK's helpers need, unless the agent is known not to need it", async () => {
    const model = scriptedModel();
    const recorder = await startRecorder(["--", ...model.command(build(9222))]);
    for (const [api, userAgent] of [
      ["responses", "codex_exec/0.177.3"],
      ["responses", "claude-cli/2.1.358"],
      ["messages", "claude-cli/2.1.358"],
      ["messages", "codex_exec/0.177.3"],
    ]) {
      const request = await cued(
        model,
        recorder.url,
        api,
        CLIENTS[api].request,
        `Noted.\n${noteCall(userAgent)}`,
      );
      const body = JSON.stringify({ ...request, stream: true });
      const headers = { "user-agent": userAgent };
      await (await fetch(`${recorder.url}/v1/${api}`, { method: "POST", headers, body })).text();
    }
    await recorder.waitFor(/^#4 /m);
    await recorder.stop();
    const judged = await results(["recordings"], { cwd: recorder.cwd });
    expect(judged.results.map(({ findings }) => findings.map(({ code }) => code))).toEqual([
      [],
      ["helper-fields-missing"],
      [],
      ["blocks-overlap"],
    ]);
  });
});

describe("a recording of namespaced tools", () => {
  it("fails, whichever client sent them", async () => {
    const paths = [inRepo("test/reference/reports/n15-codex-namespace.jsonl")];
    expect(Object.values(outcomes((await run({ paths })).results))).toEqual(["fail prompt-mismatch:server"]);
  });
});

describe("--client", () => {
  const server = ["--server", "127.0.0.1:1"];

  it.for([
    [
      ["cursor", ...server],
      /takes claude-code, codex, opencode, pi, qwen-code, hermes, cline or a recording, not "cursor"/,
    ],
    [[".", ...server], /no recorded request was found in \./],
    [["pi"], /needs --server URL, or your template or model with --llama-server/],
    [["pi", "--llama-server", "./llama-server"], /needs your template/],
  ])("refuses %j", async ([args, message]) => {
    expect(await conform(["--client", ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });
});
