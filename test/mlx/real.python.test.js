import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { KNOWN_FAULTS } from "../../dist/engines/mlx/known-faults.js";
import { freePort, ServerProcess } from "../../dist/engines/server-process.js";
import { REFUSES_LATE_SYSTEM, runDoctor } from "../doctor/support.js";
import { noteCase } from "../support/cases.js";
import { atEnd, cleanUp, conform, isolatedEnv, results, scratch, startRecorder } from "../support/cli.js";
import {
  expectKnownFaults,
  itMinimizes,
  outcome,
  REF_CASE,
  runBundle,
  SHOWS_THE_FAULT,
  withCases,
} from "../support/engine-workflows.js";
import { inPythonEngine, templates } from "../support/needs.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chatText, exchangesIn, NOTE_REQUEST } from "../support/traffic.js";

const python = inPythonEngine("mlx", "python");
const ON_MLX = ["--mlx", `mlx=${python.path}`];
const OFFLINE = { HF_HUB_OFFLINE: "1", HF_HUB_DISABLE_TELEMETRY: "1" };

/** mlx-lm chooses its parser by the text of a template. This one writes the same calls. */
const UNPARSED = TEST_TEMPLATE.replace("<tool_call>", "<tool_call>' + '");
/** From outside, only its words show that a 404 is a template's. */
const REFUSES_AS_QWEN = REFUSES_LATE_SYSTEM.replace(
  "Only the first message may instruct",
  "A system message goes first",
);
const LATE_SYSTEM = [...NOTE_REQUEST.messages, { role: "system", content: "Be brief." }];
const lateCase = (more) => noteCase("a", { request: { ...NOTE_REQUEST, messages: LATE_SYSTEM }, ...more });

afterAll(cleanUp);

describeWith([python], "a real mlx-lm", () => {
  it("passes a healthy output and fails a spoilt one, whole and streamed, with the prompt that it rendered", async () => {
    const long = "A line of a long file.\n".repeat(500);
    const cwd = withCases({
      "long.json": noteCase(long, { template: "tagged.jinja" }),
      "picky.jinja": REFUSES_LATE_SYSTEM,
      "late.json": lateCase({ template: "picky.jinja" }),
      "messages.json": {
        version: 1,
        api: "messages",
        template: "tagged.jinja",
        request: { messages: NOTE_REQUEST.messages, max_tokens: 9 },
      },
    });
    const run = await results(
      ["good.json", "long.json", "ref.json", "late.json", "messages.json", ...ON_MLX],
      { cwd },
    );
    expect(run.results.map(outcome)).toEqual([
      "pass",
      "pass",
      "arguments-schema:server",
      "request-refused:template",
      "skip",
    ]);
    expect(run.results[0].attempts.map(({ mode }) => mode)).toEqual([
      "whole",
      "streamed",
      "streamed, in pieces",
    ]);
    expect(run.results[2].detail.prompt).toMatch(/Count\..*<\|im_start\|>assistant\n$/s);
    expect(run.results[4].reason).toContain("has no /v1/messages");
  });

  it("says that the user's model has no parser, unless the model names one", async () => {
    const cwd = scratch({
      "case.json": noteCase("a"),
      "bare/chat_template.jinja": UNPARSED,
      "named/chat_template.jinja": UNPARSED,
      "named/tokenizer_config.json": { tool_parser_type: "qwen3_coder" },
    });
    const on = async (model) =>
      (await results(["case.json", ...ON_MLX, "--", "--model", model], { cwd })).results[0];
    expect(await on("bare")).toMatchObject({ status: "fail", reason: expect.stringContaining("no parser") });
    expect((await on("named")).status).toBe("pass");
  });

  it("shows that tool_choice is ignored", async () => {
    const forbidden = noteCase("a", {
      template: "tagged.jinja",
      request: { ...NOTE_REQUEST, tool_choice: "none" },
    });
    const run = await results(["none.json", ...ON_MLX], { cwd: withCases({ "none.json": forbidden }) });
    expect(run.results.map(outcome)).toEqual(["tool-choice-ignored:server"]);
  });

  it("bisects past a Python that lacks it", async () => {
    const run = await conform(["bisect", "ref.json", "--mlx", "old=./gone", ...ON_MLX], { cwd: withCases() });
    expect(run.stdout).toMatch(/^old +skipped .*The first bad build is\nmlx\n$/ms);
  });

  itMinimizes("mlx", () => python.path);

  describe("with the model of an export", () => {
    let bundle, request;
    const serving = (...flags) => [python.path, "-m", "mlx_lm.server", "--model", bundle, ...flags];
    beforeAll(async () => {
      const cwd = withCases({ "tagged.jinja": REFUSES_AS_QWEN });
      const { stdout } = await conform(["export", "ref.json", ...ON_MLX, "--out", "bundle"], { cwd });
      expect(stdout).toMatch(/run\.sh PYTHON$/m);
      bundle = join(cwd, "bundle");
      request = JSON.parse(readFileSync(join(bundle, "request.json"), "utf8"));
    });

    it("shows the fault without conform, and without code of ours", async () => {
      expect(readdirSync(bundle).filter((name) => name.endsWith(".py"))).toEqual([]);
      expect(await runBundle(bundle, python.path)).toMatch(SHOWS_THE_FAULT);
    });

    it("is recorded with its raw output, which settles the blame, and has its traps named", async () => {
      const recorder = await startRecorder(["--", ...serving("--max-tokens", "20")], { env: OFFLINE });
      const { max_tokens, ...unlimited } = request;
      for (const sent of [
        request,
        { ...request, stream: true },
        { ...request, messages: LATE_SYSTEM },
        unlimited,
      ])
        await chatText(recorder.url, sent);
      await recorder.waitFor(/#4 /);
      await recorder.stop();
      const exchanges = await exchangesIn(recorder.folder);
      expect(exchanges.slice(0, 3).map(({ raw }) => raw?.text)).toEqual([
        REF_CASE.output,
        REF_CASE.output,
        undefined,
      ]);
      const judged = (await results([recorder.folder])).results;
      expect(judged.slice(0, 3).map(outcome)).toEqual([
        "arguments-schema:server",
        "arguments-schema:server",
        "request-refused:template",
      ]);
      expect(
        judged[3].findings.flatMap(({ remedies }) => remedies.flatMap(({ args = [] }) => args)),
      ).toContain("--max-tokens");
    });

    it("has the proxy repair a spoilt value from its log", async () => {
      const recorder = await startRecorder(["--repair", "--", ...serving()], { env: OFFLINE });
      const reply = JSON.parse(await chatText(recorder.url, request));
      await recorder.stop();
      expect(JSON.parse(reply.choices[0].message.tool_calls[0].function.arguments)).toEqual({ n: 2 });
    });

    it("has the doctor find the program of a running server, and cure its template", async () => {
      const url = new URL(`http://127.0.0.1:${await freePort()}`);
      const server = new ServerProcess(serving("--port", url.port), url, {
        ...isolatedEnv(scratch()),
        ...OFFLINE,
      });
      atEnd(() => server.stop());
      await server.ready();
      const files = { "late.json": lateCase({ live: true }) };
      const { diagnosis } = await runDoctor(["late.json", "--", ...serving()], { files });
      expect(diagnosis.fix.command).toContain('--chat-template "$(cat');

      const live = await results(["late.json", "--server", url.href], { cwd: scratch(files) });
      expect(live.results.map(outcome)).toEqual(["request-refused:template"]);

      const found = await runDoctor(["--server", url.href, "--client", "claude-code"]);
      expect(found.stdout).toContain("mlx_lm.server has no /v1/messages");
    });
  });
});

describeWith([python, templates], "a real mlx-lm with the publishers' templates", () => {
  it("shows each known fault, and passes a healthy case of each format that it parses", async () => {
    const formats = ["gemma4", "glm", "hermes", "kimi-k2", "minimax-m2", "pythonic", "qwen3-coder"];
    await expectKnownFaults(
      KNOWN_FAULTS,
      formats.map((format) => `${format}/one-call`),
      [...ON_MLX, "--templates", templates.path],
    );
  });
});
