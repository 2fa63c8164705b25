// What vLLM and SGLang must both do, on the same small cases. Both take a value behind $ref for a string.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { withFailure } from "../../dist/diagnose/failure/context.js";
import { toSubject } from "../../dist/diagnose/failure/failing-case.js";
import { withOpen } from "../../dist/replay/runner.js";
import { runDoctor } from "../doctor/support.js";
import { noteCase } from "./cases.js";
import { brief, conform, inRepo, results, scratch } from "./cli.js";
import { installed } from "./needs.js";
import { TEST_TEMPLATE } from "./scripted-model.js";
import { describeWith } from "./suite.js";
import { NOTE_REQUEST } from "./traffic.js";

const parameters = {
  type: "object",
  properties: { n: { $ref: "#/$defs/n" } },
  $defs: { n: { type: "integer" } },
};
const template = "tagged.jinja";

export const REF_CASE = {
  version: 1,
  format: "qwen3-coder",
  template,
  request: {
    messages: [{ role: "user", content: "Count." }],
    tools: [{ type: "function", function: { name: "count", parameters } }],
  },
  output: "<tool_call>\n<function=count>\n<parameter=n>\n2\n</parameter>\n</function>\n</tool_call>",
  expect: { tool_calls: [{ name: "count", arguments: { n: 2 } }] },
};

/** llama-server 9222 loses a space of the healthy one. */
export const withCases = (more) =>
  scratch({
    [template]: TEST_TEMPLATE,
    "good.json": noteCase("  née 🌱", { template }),
    "ref.json": REF_CASE,
    ...more,
  });

export const outcome = (result) => (result.status === "fail" ? brief(result)[0] : result.status);

/** `engine` is the flag's name. `findProgram` gives its value, once the tests run. */
export function itRunsTheWorkflows({ engine, identity, modes, findProgram }) {
  const on = (label = engine) => [`--${engine}`, `${label}=${findProgram()}`];

  it("passes a healthy output and fails a spoilt one, whole and streamed", async () => {
    const cwd = withCases();
    const run = await conform(["good.json", "ref.json", ...on(), "--json", "results.json"], { cwd });
    const written = JSON.parse(readFileSync(join(cwd, "results.json"), "utf8"));
    expect(written.results.map(outcome)).toEqual(["pass", "arguments-schema:server"]);
    expect(written.results[0].attempts.map(({ mode }) => mode)).toEqual(modes);
    expect(run.stdout).toContain(`the known fault ${engine}-ref-becomes-string`);
    expect(run.stderr.match(/^Starting \w+/gm)).toEqual([`Starting ${engine}`]);
    expect(run.code).toBe(1);
  });

  it("has the doctor pass a healthy case, and name the parser that it chose", async () => {
    const cwd = withCases();
    const { diagnosis } = await runDoctor(["good.json", ...on()], { cwd });
    expect(diagnosis.checks[0].verdict).toBe("works");
    expect(diagnosis.notes[0]).toContain("--tool-call-parser qwen3_coder");
  });

  it("says which version it is", async () => {
    const options = { file: join(withCases(), "good.json"), [engine]: [findProgram()] };
    const said = await withFailure(options, ({ targets: [target], failingCase }) =>
      withOpen([target], () => target.observe(toSubject(failingCase)).then(target.identify)),
    );
    expect(said).toEqual(identity);
  });

  it("skips a format for which it has no parser, and a setting of llama-server's", async () => {
    const cwd = withCases({
      "other.json": { ...REF_CASE, format: "functionary-v3.2", output: "all\nHi", expect: {} },
      "flagged.json": noteCase("a", { template, server_args: ["--reasoning-format", "none"] }),
    });
    const run = await results(["other.json", "flagged.json", ...on()], { cwd });
    expect(run.results.map(({ status, reason }) => `${status}: ${reason}`)).toEqual([
      expect.stringMatching(/^skip: No parser of \w+ is known for functionary-v3.2.*--tool-call-parser/),
      "skip: It is about a setting that only llama-server has.",
    ]);
  });

  it("takes the user's parser, and stores none of their other flags", async () => {
    const cwd = withCases();
    const flags = [
      "--",
      "serve",
      "some/model",
      "--api-key",
      "sk-very-secret",
      "--tool-call-parser=qwen3_coder",
    ];
    const run = await conform(["good.json", ...on(), "--json", "results.json", ...flags], { cwd });
    const stored = readFileSync(join(cwd, "results.json"), "utf8");
    expect([run.code, run.stderr]).toEqual([0, expect.stringMatching(/left out.*: --api-key$/m)]);
    expect(stored).toMatch(/"--tool-call-parser",\s*"qwen3_coder"/);
    expect(stored + run.stdout + run.stderr).not.toContain("sk-very-secret");
  });

  it("runs in shards, whose merged results go into a baseline", async () => {
    const cwd = withCases();
    const cases = ["good.json", "ref.json", ...on()];
    for (const shard of [1, 2])
      await conform([...cases, "--shard", `${shard}/2`, "--json", `${shard}.out`], { cwd });
    await conform(["merge", "1.out", "2.out", "--baseline", "known.json", "--update-baseline"], { cwd });
    const run = await conform([...cases, "--baseline", "known.json"], { cwd });
    expect([run.code, run.stdout]).toEqual([0, expect.stringMatching(/1 known to fail, 1 passed/)]);
  });

  it("bisects past a version that is not installed, and refuses to bisect two engines", async () => {
    const cwd = withCases();
    const run = await conform(["bisect", "ref.json", `--${engine}`, "old=./gone", ...on("new")], { cwd });
    expect(run.stdout).toMatch(/^old +skipped .*pip install.*The first bad build is\nnew\n$/ms);
    const mixed = await conform(["bisect", "ref.json", "--llama-server", "./llama-server", ...on()], { cwd });
    expect([mixed.code, mixed.stderr]).toEqual([2, expect.stringContaining("versions of one engine")]);
  });

  describeWith(["sh", "dirname", "curl"].map(installed), "with a shell and curl", () => {
    it("exports a bundle that shows the fault without conform", async () => {
      const cwd = withCases();
      await conform(["export", "ref.json", ...on(), "--out", "bundle"], { cwd });
      expect(readdirSync(join(cwd, "bundle"))).not.toContain("test-chat.cpp");
      expect(await runBundle(join(cwd, "bundle"), findProgram())).toMatch(SHOWS_THE_FAULT);
    });
  });
}

export const SHOWS_THE_FAULT = /== Expected.*"n": 2.*== Actual.*\{\\"n\\": \\"2\\"\}/s;

export async function runBundle(folder, program) {
  return (await promisify(execFile)("sh", [join(folder, "run.sh"), program])).stdout;
}

/** Which smaller cases are tried is the minimizer's affair, so their replies are not captured. */
export function itMinimizes(engine, findProgram) {
  it("minimizes a failure, and names the next command", async () => {
    const request = { ...REF_CASE.request, tools: [...NOTE_REQUEST.tools, ...REF_CASE.request.tools] };
    const cwd = withCases({
      "large.json": { ...REF_CASE, request, output: `Here it is.\n${REF_CASE.output}` },
    });
    const run = await conform(
      ["minimize", "large.json", `--${engine}`, findProgram(), "--out", "small.json"],
      { cwd },
    );
    const small = JSON.parse(readFileSync(join(cwd, "small.json"), "utf8"));
    expect([small.request.tools.length, small.output.trim(), small.server_args]).toEqual([
      1,
      REF_CASE.output,
      undefined,
    ]);
    expect(run.stdout).toContain(`Next: conform bisect small.json --${engine} old=`);
  });
}

const knownAs = ({ findings }) =>
  findings.flatMap(({ remedies }) => remedies.flatMap(({ params }) => params?.known_as ?? []));

/** The case of each fault fails and is given its name, and the healthy cases pass. */
export async function expectKnownFaults(faults, healthy, flags) {
  const expected = Object.fromEntries([
    ...faults.map(({ name }) => [`faults/${name}`, ["fail", expect.arrayContaining([name])]]),
    ...healthy.map((id) => [id, ["pass", []]]),
  ]);
  const run = await results([...Object.keys(expected).map((id) => inRepo("cases", `${id}.yaml`)), ...flags]);
  expect(
    Object.fromEntries(run.results.map((result) => [result.case, [result.status, knownAs(result)]])),
  ).toEqual(expected);
}
