import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { noteCase, onBuild } from "../support/cases.js";
import { brief, cleanUp, conform, inRepo, results, scratch, start } from "../support/cli.js";
import { build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { GO_TEMPLATE, NEWER, OLDER, QWEN_CODER, startOllama } from "./support.js";

afterAll(cleanUp);

const on = (binary, label = "ollama") => ["--ollama", `${label}=${binary.path}`, "--jobs", "1"];
const bundled = (...names) => names.map((name) => inRepo("cases", `${name}.yaml`));
const byCase = (run, read) => Object.fromEntries(run.results.map((result) => [result.case, read(result)]));
function outcome(result) {
  if (result.status === "fail") return brief(result);
  return result.status === "skip" ? result.reason : result.status;
}

/** Each fault, with a case that differs little from it and passes. */
const FAULTS = {
  "ollama-answer-in-thinking": ["empty-reply:server", "deepseek-v3.1/reasoned-call"],
  "ollama-cut-call-completed": ["expectation:server", "gemma4/one-call"],
  "ollama-cut-call-fails": ["server-error:server", "harmony/one-call"],
  "draft-called": ["reasoning-in-content:server", "hermes/reasoned-call"],
  "ollama-integer-rounded": ["parse-differs:server", "qwen3-coder/typed-values"],
  "ollama-last-line-break-lost": ["arguments-altered:server", "glm/quotes-and-backslashes"],
  "ollama-marker-ends-value": ["server-error:server", "hermes/unicode"],
  "ollama-parameter-dropped": ["prompt-mismatch:template", "gemma4/one-call"],
  "ollama-ref-becomes-string": ["arguments-schema:server", "qwen3-coder/nested-schema"],
  "ollama-tag-in-value-fails": ["server-error:server", "qwen3-coder/indented-code"],
  "ollama-unclosed-call-lost": ["empty-reply:server", "hermes/one-call"],
};

describeWith([NEWER, OLDER], "replay on Ollama", () => {
  it("shows each known fault, and passes its healthy twin", async () => {
    const expected = Object.fromEntries(
      Object.entries(FAULTS).flatMap(([name, [finding, twin]]) => [
        [`faults/${name}`, expect.arrayContaining([finding])],
        [twin, "pass"],
      ]),
    );
    const run = await results([...bundled(...Object.keys(expected)), ...on(NEWER), "--cuts", "0"]);
    expect(byCase(run, outcome)).toEqual(expected);
    const knownAs = byCase(run, ({ findings }) => [
      ...new Set(
        findings.flatMap(({ remedies }) => remedies.flatMap(({ params }) => params?.known_as ?? [])),
      ),
    ]);
    // Nothing in their findings tells the faults of a cut call from others.
    for (const name of Object.keys(FAULTS))
      expect(knownAs[`faults/${name}`]).toEqual(name.includes("-cut-") ? [] : [name]);
  });

  it("tells versions apart, and skips a format for which one has no parser", async () => {
    const cases = bundled("faults/ollama-call-index-repeated", "gemma4/one-call", "llama3/one-call");
    const run = await results([...cases, ...on(OLDER, "old"), "--ollama", `new=${NEWER.path}`]);
    const noParser = expect.stringContaining("no built-in parser for this format");
    expect(run.results.map(outcome)).toEqual([
      ...[expect.arrayContaining(["delta-index:server"]), "pass"],
      ...["Ollama 0.17.7 has no gemma4 parser.", "pass"],
      ...[noParser, noParser],
    ]);
    expect(run.results[1].attempts.map(({ mode }) => mode)).toEqual([
      "whole",
      "streamed",
      "streamed, in pieces",
      "streamed, in characters",
    ]);
  });

  it("runs all four APIs, long runs of one character, and cases too large for the shared puppet", async () => {
    const { messages, tools } = NOTE_REQUEST;
    const { name, description, parameters } = tools[0].function;
    const long = "Some words that make a long text. ".repeat(400);
    const cwd = scratch({
      "ollama.json": noteCase("née 🌱", { api: "ollama" }),
      "messages.json": noteCase("a", {
        api: "messages",
        request: { messages, tools: [{ name, description, input_schema: parameters }] },
      }),
      "responses.json": noteCase("a", {
        api: "responses",
        request: { input: messages, tools: [{ type: "function", name, description, parameters }] },
      }),
      "runs.json": noteCase(`a${" ".repeat(40)}${"-".repeat(40)}`),
      "long.json": noteCase(`${long}End.`, {
        request: {
          tools,
          messages: [{ role: "user", content: long }, { role: "assistant", content: "Yes." }, ...messages],
        },
      }),
      "stop.json": {
        version: 1,
        format: "qwen3-coder",
        request: { messages, stop: ["two"] },
        output: "one two three",
      },
    });
    const run = await results([".", ...on(NEWER), "--cuts", "0"], { cwd });
    expect(run.results.map(({ status, attempts }) => [status, attempts.length])).toEqual(
      Array(6).fill(["pass", 2]),
    );
    const remark = "Ollama does not show the prompt on this API, so only the reply was judged.";
    expect(run.results.filter(({ reason }) => reason).map((result) => [result.case, result.reason])).toEqual([
      ["messages", remark],
      ["responses", remark],
    ]);
    expect(run.results.at(-1).reply.content.trim()).toBe("one");
  });

  it("does not judge a reply to something else than the script", async () => {
    const request = { messages: NOTE_REQUEST.messages, response_format: { type: "json_object" } };
    const answer = (output) => ({ version: 1, format: "qwen3-coder", request, output });
    const cwd = scratch({ "a.json": answer('{"a": 1}'), "b.json": answer("No JSON.") });
    const run = await results([".", ...on(NEWER), "--no-stream"], { cwd });
    expect(run.results).toMatchObject([
      { status: "pass" },
      { status: "skip", reason: expect.stringContaining("could not say") },
    ]);
  });

  it("leaves no process and no file behind, even after Ctrl-C", async () => {
    const [temporary, home] = [scratch(), scratch()];
    const run = start(["--bundled", ...on(NEWER)], { env: { TMPDIR: temporary, HOME: home } });
    // Only a runner's command line names the folder.
    const runners = () =>
      execFileSync("ps", ["-Aww", "-o", "args"], { encoding: "utf8" }).includes(temporary);
    await expect.poll(runners, { timeout: 60_000 }).toBe(true);
    await run.stop();
    await expect.poll(runners, { timeout: 60_000 }).toBe(false);
    expect([readdirSync(temporary), readdirSync(home)]).toEqual([[], []]);
  });

  describe("with a model of the user's", () => {
    const listFiles = (folder) =>
      readdirSync(folder, { recursive: true }).map((name) => [name, statSync(join(folder, name)).mtimeMs]);
    const model = {};
    let env;
    beforeAll(async () => {
      const { addModel, models, host } = await startOllama();
      model.templated = await addModel({ template: GO_TEMPLATE }, { format: "hermes" });
      model.builtIn = await addModel(QWEN_CODER, { context: 16_384 });
      model.cramped = await addModel(QWEN_CODER, { context: 4096 });
      model.plain = await addModel({ template: "{{ .Prompt }}" });
      await host.serverProcess.stop();
      env = { OLLAMA_MODELS: models };
    });

    it("runs its Go template on the cases of its format, and leaves its files alone", async () => {
      const before = listFiles(env.OLLAMA_MODELS);
      const selection = ["--bundled", "--grep", "/(later-turn-call|reasoned-call)"];
      const run = await results(
        [...selection, ...on(NEWER), "--model", model.templated.name, "--cuts", "0"],
        { env },
      );
      expect(byCase(run, outcome)).toEqual({
        "hermes/later-turn-call": "pass",
        "hermes/reasoned-call": "pass",
      });
      expect(listFiles(env.OLLAMA_MODELS)).toEqual(before);
    });

    it("takes its renderer and parser, also for an agent's request", async () => {
      const run = await results(
        ["--client", "pi", ...on(NEWER), "--model", `${model.builtIn.name}:latest`, "--no-stream"],
        { env },
      );
      expect(run.results.length).toBeGreaterThan(0);
      expect(run.results.filter(({ status }) => status !== "pass")).toEqual([]);
    });

    it("fails an agent for which its num_ctx leaves no room", async () => {
      const agent = ["--client", "pi", "--grep", "first-request", "--no-stream"];
      const run = await results([...agent, ...on(NEWER), "--model", model.cramped.name], { env });
      expect(run.results).toMatchObject([{ status: "fail", findings: [{ params: { contextSize: 4096 } }] }]);
    });

    it("says what to do if it has no tools", async () => {
      const cwd = scratch({ "a.json": noteCase("a") });
      const run = await results([".", ...on(NEWER), "--model", model.plain.name], { cwd, env });
      expect(run.results[0].findings[0]).toMatchObject({
        rule: "request-refused",
        remedies: [{ code: "enable-tools" }],
      });
    });

    it.each([
      ["absent", /the model absent is not in .*Spell it as ollama list does/],
      ["../../x/y", /is not the name of an Ollama model/],
    ])("refuses the name %s", async (name, message) => {
      expect(await conform([...on(NEWER), "--model", name], { env })).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(message),
      });
    });
  });
});

describeWith([build(9222)], "a case in Ollama's API", () => {
  it("runs on llama-server as the chat request that means the same", async () => {
    const cwd = scratch({
      "a.json": noteCase("a", { api: "ollama" }),
      "b.json": noteCase(" a", { api: "ollama" }),
    });
    const run = await results([".", ...onBuild(9222), "--no-stream"], { cwd });
    expect(run.results.map(outcome)).toEqual(["pass", expect.arrayContaining(["arguments-altered:server"])]);
    expect(run.results[0].raw).toBe(noteCall("a"));
  });
});

it("says what to install where Ollama is missing or too old", async () => {
  const serve = `require("node:http").createServer((_, reply) => reply.end('{"version":"0.9.6"}')).listen(process.env.OLLAMA_HOST.split(":")[1], "127.0.0.1")`;
  const cwd = scratch({ old: `#!${process.execPath}\n${serve}` });
  chmodSync(join(cwd, "old"), 0o755);
  const [missing, old] = await Promise.all(
    ["./none", "./old"].map((binary) => conform(["--ollama", binary], { cwd })),
  );
  expect(missing).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no such file.*Install Ollama 0\.16\.2 or newer/),
  });
  expect(old).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/is Ollama 0\.9\.6, which is too old\. Install/),
  });
});
