import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { noteCase, onBuild } from "../support/cases.js";
import { cleanUp, conform, inRepo, results, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";

afterAll(cleanUp);

const SAMPLE = readFileSync(inRepo("test/samples/baseline-v1.json"), "utf8");
const CASES = { "cases/fine.json": noteCase("fine"), "cases/indented.json": noteCase("  indented") };
const BASELINE = ["--baseline", "known.json"];
const marks = (run) => [
  run.code,
  ...run.results.map(({ status, baseline }) => `${status} ${baseline ?? "-"}`),
];

describeWith([build(8224), build(9222)], "a baseline on real builds", () => {
  it("is written, lets its failure through, and sees it fixed by another binary under the same label", async () => {
    const cwd = scratch(CASES);
    const run = (number, ...args) => results([...onBuild(number, "server"), ...BASELINE, ...args], { cwd });
    const stored = () => readFileSync(join(cwd, "known.json"), "utf8");

    expect(marks(await run(9222, "--update-baseline"))).toEqual([0, "pass -", "fail new"]);
    expect(stored()).toBe(readFileSync(inRepo("test/samples/baseline-v3.json"), "utf8"));
    const known = await run(9222);
    expect(marks(known)).toEqual([0, "pass -", "fail known"]);
    expect(known.stdout).toMatch(/^server +1 known to fail, 1 passed/);

    const fixed = await run(8224, "--update-baseline");
    expect(marks(fixed)).toEqual([0, "pass -", "pass fixed"]);
    expect(fixed.stdout).toMatch(/FIXED arguments-altered.*\n +cases\/indented on server/);
    expect(JSON.parse(stored())).toEqual({
      version: 3,
      failures: [],
      passes: ["cases/fine", "cases/indented"].map((id) => ({ case: id, target: "server" })),
    });
  });

  it("does not take one build's fault for another's in the same case", async () => {
    const cwd = scratch({ "cases/both.json": noteCase("  indented\n") });
    const run = (number, ...args) => results([...onBuild(number, "server"), ...BASELINE, ...args], { cwd });
    await run(8224, "--update-baseline");
    expect(marks(await run(9222))).toEqual([1, "fail new"]);
  });

  it("does not hide a new rule in a known failure", async () => {
    const cwd = scratch({ ...CASES, "known.json": SAMPLE.replace('"arguments-altered",', "") });
    const run = await results([...onBuild(9222, "server"), ...BASELINE], { cwd });
    expect(marks(run)).toEqual([1, "pass -", "fail new"]);
    expect(run.results[1].findings.filter(({ known }) => !known).map(({ rule }) => rule)).toEqual([
      "arguments-altered",
    ]);
  });
});

describe("a baseline file", () => {
  const wrong = noteCase("x", { expect: { content: "y" } });
  const listed = SAMPLE.replace('"server"', '"reference"');

  it("of version 1 opens as Windows saves it, also among the cases", async () => {
    const windows = `\ufeff${listed.replaceAll("\n", "\r\n\r\n")}`;
    const cwd = scratch({ "cases/indented.json": wrong, "cases/known.json": windows });
    const run = await results(["--baseline", "cases/known.json"], { cwd });
    expect(marks(run)).toEqual([0, "fail known"]);
    expect(run.results[0].fixed).toEqual(["arguments-altered", "parse-differs"]);
  });

  it("keeps notes, and what a partial run did not reach", async () => {
    const cwd = scratch({ "cases/indented.json": wrong, "cases/a.json": wrong, "known.json": listed });
    await conform([...BASELINE, "--update-baseline", "--grep", "cases/a"], { cwd });
    const { failures } = JSON.parse(readFileSync(join(cwd, "known.json"), "utf8"));
    expect(failures).toEqual([
      {
        case: "cases/a",
        target: "reference",
        rules: ["expectation"],
        fingerprints: ["expectation/unknown/not-as-expected?changes=content missing"],
      },
      JSON.parse(listed).failures[0],
    ]);
  });

  it("is refused with its cause, and left as it is", async () => {
    const cwd = scratch(CASES);
    const refusal = async (...args) => {
      const { code, stderr } = await conform(args, { cwd });
      return `${code} ${stderr}`;
    };
    expect(await refusal(...BASELINE)).toMatch(/^2 .*no baseline known.json. Add --update-baseline/);
    expect(await refusal("--update-baseline")).toMatch(/^2 .*needs --baseline FILE/);
    writeFileSync(join(cwd, "known.json"), SAMPLE.replace('"rules"', '"rule"'));
    expect(await refusal(...BASELINE, "--update-baseline")).toMatch(/^2 .*known.json:4:\d+: failures.0.rule/);
    expect(readFileSync(join(cwd, "known.json"), "utf8")).toContain("A leading space");
    writeFileSync(join(cwd, "known.json"), SAMPLE);
    expect(await refusal(...BASELINE, "--json", "known.json")).toMatch(/^2 .*known.json is an input/s);
    expect(await refusal(...BASELINE)).toMatch(/^0 warning: known.json knows only the columns server/);
  });
});
