// The workflows, called in this process as another program would call them.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bisect, ConformError, exportFailure, minimize, promote, record, run } from "llama-conform";
import { record as recordInTest, toConform } from "llama-conform/testing";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { noteCase, onBuild } from "../support/cases.js";
import { cleanUp, conform, inRepo, ROOT, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { chatText, completion, mockServer, NOTE_REQUEST } from "../support/traffic.js";

afterAll(cleanUp);
afterEach(() => {
  process.chdir(ROOT);
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const WRONG = noteCase("x", { expect: { content: "y" } });
const LOSES_CALLS = 'export const parse = () => ({ content: "lost" });';
const FINDS_CALL = `export const parse = () => ({ tool_calls: [{ function: { name: "post_note", arguments: '{"text":"x"}' } }] });`;
const TEMPLATE = inRepo("test/support/tagged-tools.jinja");

const callReply = (text) =>
  completion(
    { tool_calls: [{ id: "c1", type: "function", function: { name: "post_note", arguments: text } }] },
    "tool_calls",
  );

function workIn(files) {
  const folder = scratch(files);
  process.chdir(folder);
  return folder;
}

function ownTemporaryFolder() {
  const folder = scratch();
  vi.stubEnv("TMPDIR", folder);
  return folder;
}

async function recordReply(reply) {
  const { url } = await mockServer((_, response) =>
    response.setHeader("content-type", "application/json").end(reply),
  );
  const traffic = await record({ upstream: url });
  await chatText(traffic.url, NOTE_REQUEST);
  await traffic.stop();
  return traffic;
}

it("run gives results and the exit code, and prints and writes nothing", async () => {
  const folder = workIn({ "cases/a.json": noteCase("x"), "cases/b.json": WRONG });
  const writes = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write"));
  const { results, exitCode } = await run();
  expect(writes.flatMap(({ mock }) => mock.calls)).toEqual([]);
  expect([exitCode, results.map(({ status }) => status)]).toEqual([1, ["pass", "fail"]]);
  expect(readdirSync(folder)).toEqual(["cases"]);

  const seen = [];
  const streamed = await run({ keepResults: false, onResult: (result) => seen.push(result) });
  expect([streamed.results, seen]).toEqual([[], results]);
});

it("leaves no listener, draft or temporary folder, even after an error", async () => {
  const folder = workIn({ "a.json": noteCase("x") });
  const { file } = await recordReply(callReply("{"));
  const temporary = ownTemporaryFolder();
  const listeners = () => ["exit", "SIGINT", "SIGTERM"].map((name) => process.listenerCount(name));
  const before = listeners();
  const outputs = { html: "o/h.html", json: "o/j.json", junit: "o/j.xml", markdown: "o/m.md" };
  await expect(run({ paths: ["a.json"], grep: "none", ...outputs })).rejects.toThrow(ConformError);
  expect((await exportFailure({ file, as: "curl" })).text).toContain("/v1/chat/completions");
  expect([listeners(), readdirSync(join(folder, "o")), readdirSync(temporary)]).toEqual([
    before,
    [".gitignore"],
    [],
  ]);
});

it("run stops at its signal while a server hangs", async () => {
  workIn({ "a.json": { version: 1, request: NOTE_REQUEST, live: true } });
  const stop = new AbortController();
  const { url } = await mockServer(() => stop.abort());
  const running = run({ paths: ["a.json"], server: [url], model: "m", signal: stop.signal });
  await expect(running).rejects.toMatchObject({ name: "AbortError" });
});

it("a baseline from before secrets were masked in labels still matches", async () => {
  const command = `"${process.execPath}" parser.js --password hunter2-hunter2`;
  workIn({
    "a.json": noteCase("x"),
    "parser.js": `require("readline").createInterface({ input: process.stdin })
      .on("line", (line) => console.log(JSON.stringify({ id: JSON.parse(line).id, content: "lost" })));`,
  });
  const options = { paths: ["a.json"], parserCmd: [command] };
  const [result] = (await run(options)).results;
  expect([result.status, result.target]).toEqual(["fail", expect.stringMatching(/--password \*\*\*$/)]);
  const failures = [{ case: result.case, target: command, rules: result.findings.map(({ rule }) => rule) }];
  writeFileSync("known.json", JSON.stringify({ version: 1, failures }));
  expect((await run({ ...options, baseline: "known.json" })).exitCode).toBe(0);
  await run({ ...options, baseline: "known.json", updateBaseline: true });
  expect(readFileSync("known.json", "utf8")).not.toContain("hunter2");
});

it("promote makes a case of what record wrote, once", async () => {
  workIn();
  const { file } = await recordReply(callReply('{"text":"x"}'));
  const { cases } = await promote({ recordings: [file], exchange: 1 });
  expect(cases).toMatchObject([{ exchange: 1, written: true }]);
  expect(existsSync(cases[0].path)).toBe(true);
  expect((await promote({ recordings: [file] })).cases).toMatchObject([{ written: false }]);
});

it("record refuses a log for a server that it starts", async () => {
  const options = { command: ["./llama-server"], serverLog: "server.log", out: scratch() };
  await expect(recordInTest(options)).rejects.toThrow("--server-log goes with --upstream");
});

it("toConform follows conform.config.yaml, and its own rules win", async () => {
  workIn();
  const traffic = await recordReply(callReply("{"));
  expect((await toConform(traffic)).pass).toBe(false);
  const [{ findings }] = (await run({ paths: [traffic.file] })).results;
  const rules = Object.fromEntries(findings.map(({ rule }) => [rule, "off"]));
  writeFileSync("conform.config.yaml", JSON.stringify({ rules }));
  expect((await toConform(traffic)).pass).toBe(true);
  expect((await toConform(traffic, { rules: { [findings[0].rule]: "error" } })).pass).toBe(false);
});

it("minimize, bisect and exportFailure work on one failure", async () => {
  workIn({ "a.json": noteCase("x"), "good.mjs": FINDS_CALL, "bad.mjs": LOSES_CALLS });
  const parser = ["old=good.mjs", "new=bad.mjs"];
  expect(await bisect({ file: "a.json", parser })).toMatchObject({ firstBad: "new", lastGood: "old" });
  const small = await minimize({ file: "a.json", parser: ["new=bad.mjs"] });
  expect(small).toMatchObject({ out: "a.min.yaml", target: "new", live: false });
  expect(JSON.stringify(small.case.request).length).toBeLessThan(JSON.stringify(NOTE_REQUEST).length);
  const bundle = await exportFailure({ file: small.out, parser: ["new=bad.mjs"] });
  expect([bundle.shown.target, readdirSync(bundle.out).sort()]).toEqual(["new", bundle.files]);
});

it("minimize skips a reply that is nested too deeply, as run does", async () => {
  const reply = callReply(`{"text":${"[".repeat(20_000)}${"]".repeat(20_000)}}`);
  workIn({ "a.json": { version: 1, request: NOTE_REQUEST, live: true }, "a.har": har({ reply }) });
  const { url } = await mockServer((_, response) =>
    response.setHeader("content-type", "application/json").end(reply),
  );
  const options = { server: [url], model: "m", stream: false };
  expect((await run({ paths: ["a.json"], ...options })).results).toMatchObject([{ status: "skip" }]);
  await expect(minimize({ file: "a.json", ...options })).rejects.toThrow(/does not fail.*nested over/s);
  await expect(minimize({ file: "a.har", ...options })).rejects.toThrow(ConformError);
});

describeWith([build(9222)], "on a binary", () => {
  it("a stopped run removes its servers' folders", async () => {
    workIn(Object.fromEntries([..."abcdef"].map((name) => [`cases/${name}.json`, noteCase(name)])));
    const [temporary, stop] = [ownTemporaryFolder(), new AbortController()];
    const options = { llamaServer: [build(9222).path], template: TEMPLATE, signal: stop.signal };
    await expect(run({ ...options, onResult: () => stop.abort() })).rejects.toMatchObject({
      name: "AbortError",
    });
    expect(readdirSync(temporary)).toEqual([]);
  });

  it("minimize suggests a binary again for a case without output", async () => {
    const parameters = { type: "object", properties: { text: { type: "string", pattern: "unanchored" } } };
    const request = { ...NOTE_REQUEST, tools: [{ type: "function", function: { name: "f", parameters } }] };
    request.tools[0].function.parameters.properties.other = { $ref: "#/$defs/missing" };
    const cwd = scratch({ "a.json": { version: 1, format: "qwen3-coder", request } });
    const { stdout, stderr } = await conform(["minimize", "a.json", ...onBuild(9222)], { cwd });
    expect(stdout, stderr).toMatch(/^Next: conform bisect a.min.yaml --llama-server /m);
  });
});
