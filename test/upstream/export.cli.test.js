import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { loadCase, subjectOfCase } from "../../src/cases/load.ts";
import { secondOpinion } from "../../src/diagnose/failure/second-opinion.ts";
import { cppTest, lackOfCppTest } from "../../src/engines/llama-cpp/puppet/cpp-test.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { cleanUp, conform, inRepo, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { installed } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { completion, event, mockServer } from "../support/traffic.js";
import { execute } from "./support.js";

afterAll(cleanUp);

const PIECES = [
  ...['"', "'", "\\", "\\n", "\n", "\r", "\t", "\0", "\x01", "\x1b", "\x7f", "7", "f", " ", "%s"],
  ...[
    "??/",
    "??",
    ')"',
    'R"(',
    "*/",
    "//",
    "\\u0041",
    "é",
    "😀",
    "\u202e",
    "\u2028",
    "\ufeff",
    "ā",
    "\u{f0001}",
  ],
  ...["$HOME", "$(echo x)", "`echo x`", "\nREQUEST\n"],
];
const TEXTS = [
  ...PIECES,
  ...fc
    .sample(fc.array(fc.constantFrom(...PIECES), { minLength: 2, maxLength: 8 }), { seed: 8, numRuns: 25 })
    .map((parts) => parts.join("")),
  `x${"😀\\".repeat(20_000)}`,
];

const asTest = (subject) => cppTest(subject, secondOpinion(subject, builtinFormats));
const bundled = (id) => loadCase(inRepo("cases", `${id}.yaml`));

describeWith([installed("g++")], "C++ tests", () => {
  it("compile without a warning, and hold every string byte for byte", async () => {
    const hostile = TEXTS.map((text) =>
      subjectOfCase(
        {
          title: text,
          template: "t.jinja",
          request: {
            messages: [{ role: "tool", content: text, reasoning_content: text, tool_call_id: text }],
            tools: [{ function: { name: text, description: text, parameters: { text } } }],
          },
          output: text,
          expect: {
            content: text,
            reasoning_content: text,
            tool_calls: [{ name: text, arguments: { text } }],
          },
        },
        "case.yaml",
      ),
    );
    const real = [
      "kimi-k2/after-parallel-calls",
      "kimi-k2/parallel-calls",
      "harmony/cut-off-reasoning",
      "harmony/large-integer",
    ].map(bundled);
    const [r1, hermes] = ["deepseek-r1/plain-answer", "hermes/plain-answer"].map(bundled);
    const endings = [
      [r1, `${r1.output}<｜end▁of▁sentence｜>`],
      [hermes, hermes.output],
      [{ ...hermes, output: `${hermes.output}<|im_end|>` }, hermes.output],
      [{ ...hermes, serverArgs: ["--special"] }, `${hermes.output}<|im_end|>`],
      [{ ...r1, cutOff: true }, r1.output],
    ];
    const blocks = [...hostile, ...real, ...endings.map(([subject]) => subject)].map(
      (subject, index) => `void test${index}() {\n${asTest(subject)}}\n`,
    );
    const cwd = scratch({
      "all.cpp": `#include "builder.h"\n${blocks.join("")}int main() {${blocks.map((_, index) => `test${index}();`).join("")}}\n`,
    });
    const flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-I", inRepo("test/upstream")];
    expect(await execute("g++", [...flags, "all.cpp", "-o", "all"], { cwd })).toMatchObject({
      code: 0,
      stderr: "",
    });

    const lineOf = (what, ...values) =>
      [what, ...values.map((value) => Buffer.from(value).toString("hex"))].join(",");
    const printed = (await execute(join(cwd, "all"), [])).stdout
      .split("run\n")
      .map((lines) => lines.trim().split("\n"));
    for (const [index, text] of TEXTS.entries())
      expect(printed[index]).toEqual([
        lineOf("input", text),
        lineOf("message", "tool", text, text, text),
        lineOf("tool", text, text, JSON.stringify({ text })),
        lineOf("reasoning", text),
        lineOf("content", text),
        lineOf("call", text, JSON.stringify({ text }), ""),
      ]);
    expect(printed[TEXTS.length + 1].at(-1)).toBe(
      lineOf("call", "set_oven", '{"celsius": 180}', "functions.set_oven:1"),
    );
    const inputs = printed.slice(hostile.length + real.length, -1).map(([input]) => input);
    expect(inputs).toEqual(endings.map(([, input]) => lineOf("input", input)));
  });
});

it("refuses an output that is cut off inside a call, and expects the text of one that is cut in its answer", () => {
  const lackOf = (subject) => lackOfCppTest(subject, secondOpinion(subject, builtinFormats));
  for (const id of ["hermes/cut-off-call", "deepseek-r1/cut-off-call", "llama3/cut-off-call"])
    expect(lackOf(bundled(id))).toContain("a token limit cuts it off");
  const answer = { ...bundled("hermes/cut-off-call"), output: "The next tr", expectedFindings: [] };
  expect([lackOf(answer), lackOf(bundled("deepseek-v3.1/cut-off-reasoning"))]).toEqual([
    undefined,
    undefined,
  ]);
  expect(asTest(answer)).toMatch(/is_partial\(true\)\s+\.expect_content\("The next tr"\)/);
});

it("writes a C++ test in the builder's style, and says what the case leaves open", async () => {
  const run = await conform([
    "export",
    inRepo("cases/deepseek-v3.1/call-in-unclosed-think.yaml"),
    "--as",
    "cpp",
  ]);
  expect(run.stdout).toContain("// The case leaves open: content, reasoning_content.");
  expect(run.stdout).toContain(
    'peg_tester("models/templates/deepseek-ai-DeepSeek-V3.1.jinja", detailed_debug);',
  );
  expect(run.stdout).toContain(".enable_thinking(true)");
  expect(run.stdout).toContain(
    '{ "next_train", R"({"station": "Leiden"})", {} },\n            })\n            .run();\n',
  );
});

describeWith([installed("sh"), installed("curl")], "a curl script", () => {
  it("sends the request unchanged, with the key of whoever runs it", async () => {
    const request = { messages: TEXTS.map((content) => ({ role: "user", content })) };
    const cwd = scratch({ "case.json": { version: 1, request } });
    expect((await conform(["export", "case.json", "--as", "curl", "--out", "send.sh"], { cwd })).code).toBe(
      0,
    );
    const { url } = await mockServer(({ url: path, headers }, response, body) =>
      response.end(JSON.stringify([path, headers.authorization, JSON.parse(body)])),
    );
    const { stdout } = await execute("sh", ["send.sh", `${url}/v1/`], {
      cwd,
      env: { PATH: process.env.PATH, LLAMA_API_KEY: "a b" },
    });
    expect(JSON.parse(stdout)).toEqual(["/v1/chat/completions", "Bearer a b", { ...request, stream: false }]);
  });
});

describe("with no target", () => {
  const TRAFFIC = {
    "traffic.har": har(
      { reply: completion({ content: "Fine." }) },
      { reply: event({ content: "Cut" }), request: { stream: true } },
    ),
  };

  it("a recording gives its first failure as it was recorded", async () => {
    const cwd = scratch(TRAFFIC);
    const run = await conform(["export", "traffic.har", "--out", "out"], { cwd });
    expect(run.stdout).toMatch(/On recorded: stream-unterminated.*no C\+\+ test: it has no raw output/s);
    expect(readdirSync(join(cwd, "out")).sort()).toEqual([
      "actual.json",
      "case.yaml",
      "curl.sh",
      "expected.json",
    ]);
    expect(readFileSync(join(cwd, "out/curl.sh"), "utf8")).toContain('"stream": true');
  });

  it.each([
    [["--exchange", "3"], /no exchange 3 among the 2 exchanges/],
    [["--as", "cpp"], /gives no C\+\+ test: it has no raw output/],
    [["--out", "mine"], /mine holds other files/],
    [["--out", "."], /holds the input/],
    [["--as", "pdf"], /--as takes bundle, cpp or curl/],
  ])("%j is refused, and nothing is written", async (flags, message) => {
    const cwd = scratch({ ...TRAFFIC, "mine/case.yaml": "mine" });
    expect(await conform(["export", "traffic.har", ...flags], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
    expect([existsSync(join(cwd, "export")), readFileSync(join(cwd, "mine/case.yaml"), "utf8")]).toEqual([
      false,
      "mine",
    ]);
  });
});
