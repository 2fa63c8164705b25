import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { cleanUp, conform, inRepo, results, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { deadAddress } from "../support/reserved-port.js";
import { describeWith } from "../support/suite.js";
import { mockServer, NOTE_REQUEST, noteCall } from "../support/traffic.js";

afterAll(cleanUp);

const CASE = { version: 1, format: "qwen3-coder", request: NOTE_REQUEST, output: noteCall("hi") };

async function expectRefusal(args, message, files) {
  const { code, stdout, stderr } = await conform(args, { cwd: scratch(files) });
  expect(stdout + stderr).toMatch(message);
  expect(stdout + stderr).not.toMatch(/^\s+at /m);
  expect(code).toBe(2);
}

describe("bad input gets one message and exit code 2", () => {
  it.for([
    [["nowhere"], /cannot read nowhere: no such file/],
    [["notes.txt"], /notes.txt is no case, recording or agent/, { "notes.txt": "" }],
    [[], /cases.a.yaml:2:1: /, { "cases/a.yaml": "version: [1\n" }],
    [[], /a.json: it is not UTF-8 text/, { "cases/a.json": Buffer.from("\ufeff{}", "utf16le") }],
    [
      [],
      /a.json: format: unknown format "qwen". Known: harmony/,
      { "cases/a.json": { ...CASE, format: "qwen" } },
    ],
    [
      [],
      /a.json: expect.findings: unknown rule "typo"/,
      { "cases/a.json": { ...CASE, expect: { findings: ["typo"] } } },
    ],
    [
      [],
      /b.json: the id "x" is also that of/,
      { "cases/a.json": { ...CASE, id: "x" }, "cases/b.json": { ...CASE, id: "x" } },
    ],
    [
      [],
      /the template ..\/t.jinja lies outside/,
      { "t.jinja": "", "cases/a.json": { ...CASE, format: undefined, template: "../t.jinja" } },
    ],
    [["a.jsonl"], /a.jsonl:1: not a conform recording/, { "a.jsonl": "{}" }],
    [["a.jsonl"], /version 99. Upgrade conform/, { "a.jsonl": { type: "recording", version: 99 } }],
    [["--grep", "zzz"], /no case or exchange matches --grep zzz/],
    [["--grep", "("], /--grep: Invalid regular expression/],
    [["a.json", "--json", "./a.json"], /a.json is an input of this run/, { "a.json": CASE }],
    [["--wat"], /Unknown argument: wat/],
    [["--html", "file/x.html"], /cannot write file.x.html/, { file: "" }],
    [["--llama-server", "no-such-binary"], /cannot start no-such-binary: no such file/],
    [["--llama-server", process.execPath], /does not run as a llama-server/],
    [["--parser", "p.mjs"], /p.mjs: formats.0.calls: /, { "p.mjs": "export const formats = [{ id: 'x' }]" }],
    [["record"], /either --upstream URL, or the server's command/],
    [["record", "--port", "http", "--upstream", "x"], /--port takes a whole number/],
    [["record", "--port", "0", "--", "no-such-binary"], /cannot start no-such-binary: no such file/],
    [["promote", "."], /no recorded exchange was found/],
    [["promote", inRepo("test/samples/recording-v1.jsonl"), "--exchange", "99"], /no exchange 99/],
    [["parse"], /does not show its format/],
    [["parse", "--tools", "t.json"], /t.json:1:2: 0: a tool needs a name/, { "t.json": "[{}]" }],
    [["template", "m.gguf"], /cannot read m.gguf as a GGUF file/, { "m.gguf": "not one at all" }],
  ])("%j: %s", ([args, message, files]) => expectRefusal(args, message, files));

  it("a dead server, a port in use and a missing log", async () => {
    const [dead, live] = [await deadAddress(), await mockServer()];
    await expectRefusal(["--server", dead], /cannot reach the server at .*: connection refused/);
    await expectRefusal(["record", "--port", "0", "--upstream", dead], /cannot reach the server/);
    await expectRefusal(
      ["record", "--port", new URL(live.url).port, "--upstream", live.url],
      /the port is in use/,
    );
    await expectRefusal(
      ["record", "--port", "0", "--upstream", live.url, "--server-log", "x.log"],
      /cannot read the server log x.log/,
    );
  });

  it("a template that links out of the case's folder", async () => {
    const cwd = scratch({ secret: "", "cases/a.json": { ...CASE, format: undefined, template: "t.jinja" } });
    symlinkSync(join(cwd, "secret"), join(cwd, "cases/t.jinja"));
    expect((await conform([], { cwd })).stdout).toContain("lies outside");
  });
});

describeWith([build(9222)], "a broken set-up of a real server", () => {
  it("names the missing template once for all cases", () =>
    expectRefusal(
      ["--llama-server", build(9222).path, "--templates", "."],
      /2 could not run: the template Qwen3-Coder.jinja is neither beside the case nor in \./,
      { "cases/a.json": CASE, "cases/b.json": CASE },
    ));

  // A bad flag is printed at once. What goes through the server's log may be lost when it exits.
  it("quotes a server that will not start", () =>
    expectRefusal(
      ["record", "--port", "0", "--", build(9222).path, "--no-such-flag"],
      /exited with code 1:\n.*--no-such-flag\n$/,
    ));

  it("says so when a server exits without its log", () => {
    const silenced = join(scratch(), "llama-server");
    writeFileSync(silenced, `#!/bin/sh\nexec '${build(9222).path}' "$@" >/dev/null 2>&1\n`, { mode: 0o755 });
    return expectRefusal(
      ["record", "--port", "0", "--", silenced, "-m", "gone.gguf"],
      /exited with code 1:\n *Its log names no cause/,
    );
  });
});

describe("parse", () => {
  const output =
    "<tool_call>\n<function=f>\n<parameter=n>\n9007199254740993\n</parameter>\n</function>\n</tool_call>\n";
  const schema = { properties: { n: { type: "integer" } } };
  const message = {
    role: "assistant",
    content: null,
    tool_calls: [
      { id: "call_0", type: "function", function: { name: "f", arguments: '{"n":9007199254740993}' } },
    ],
  };

  it.each([
    ["OpenAI's list", [{ type: "function", function: { name: "f", parameters: schema } }]],
    ["an MCP result", { tools: [{ name: "f", inputSchema: schema }] }],
    ["an MCP reply", { jsonrpc: "2.0", id: 1, result: { tools: [{ name: "f", inputSchema: schema }] } }],
  ])("types arguments by %s", async (_, tools) => {
    const run = await conform(["parse", "--tools", "tools.json", "--chunk", "2"], {
      cwd: scratch({ "tools.json": tools }),
      input: output,
    });
    expect([run.code, JSON.parse(run.stdout)]).toEqual([0, message]);
  });

  it("reads files as Windows saves them", async () => {
    const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    const cwd = scratch({
      "out.txt": windows(output),
      "tools.json": windows(JSON.stringify([{ name: "f", parameters: schema }], null, "\t")),
    });
    expect(
      JSON.parse(
        (await conform(["parse", "--format", "Qwen3-Coder", "--tools", "tools.json", "out.txt"], { cwd }))
          .stdout,
      ),
    ).toEqual(message);
  });

  it("keeps cut-off output as content, and says where it broke", async () => {
    const run = await conform(["parse", "--format", "deepseek-v3.1", "--thinking-open"], {
      input: "Hm.</think><｜tool▁calls▁begin｜>",
    });
    expect(JSON.parse(run.stdout)).toEqual({
      role: "assistant",
      reasoning_content: "Hm.",
      content: "<｜tool▁calls▁begin｜>",
    });
    expect([run.code, run.stderr]).toEqual([
      1,
      "warning: malformed-output at character 31: the output ends before <｜tool▁call▁begin｜>\n",
    ]);
  });
});

describe("files of each released version still open", () => {
  const sample = (name) => inRepo("test/samples", name);

  it("a case, also with a BOM and an upper-case extension", async () => {
    const cwd = scratch({ "cases/A.YAML": `\ufeff${readFileSync(sample("case-v1.yaml"), "utf8")}` });
    expect((await results([], { cwd })).results).toMatchObject([
      { case: "sample", target: "reference", status: "pass" },
    ]);
  });

  it("a recording, whose results have every member that version 1 had", async () => {
    const stored = JSON.parse(readFileSync(sample("results-v1.json"), "utf8"));
    const { results: now } = await results(["recording-v1.jsonl"], {
      cwd: scratch({ "recording-v1.jsonl": readFileSync(sample("recording-v1.jsonl")) }),
    });
    const lasting = ({ findings, ...result }) => result;
    expect(now).toMatchObject(stored.results.map(lasting));
    const shapes = ({ findings }) =>
      findings.map(({ rule, layer, severity, evidence }) => ({ rule, layer, severity, evidence }));
    expect(now.flatMap(shapes)).toEqual(expect.arrayContaining(stored.results.flatMap(shapes)));
  });
});
