import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { findFirstBad } from "../../src/diagnose/bisect-search.ts";
import { cleanUp, conform, inRepo } from "../support/cli.js";
import { build, templates } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { lastLine, on } from "./support.js";

afterAll(cleanUp);

const failing = (rule, code, message = "") => ({
  case: "a",
  status: "fail",
  findings: [{ rule, severity: "error", message, fingerprint: `${rule}/server/${code}` }],
});
const RESULTS = {
  g: { case: "a", status: "pass", findings: [] },
  B: failing("empty-reply", "empty"),
  x: failing("server-error", "parse", "HTTP 500: Failed to parse input at pos 12: a"),
  y: failing("server-error", "parse", "HTTP 400: Failed to parse input at pos 0: b"),
  z: failing("server-error", "template", "HTTP 500: Unknown filter"),
  "?": { case: "a", status: "blocked", findings: [] },
};

async function search(builds, options) {
  const ran = [];
  const run = async (index) => ran.push(index) && RESULTS[builds[index]];
  return { ...(await findFirstBad(builds.length, run, { ...options, onMark() {} })), ran };
}

it("finds the first bad build whichever others cannot tell, and runs none twice", async () => {
  const some = (marks) => fc.array(fc.constantFrom(...marks), { maxLength: 12 }).map((list) => list.join(""));
  await fc.assert(
    fc.asyncProperty(some("gg?x"), some("BB?x"), some("g?"), async (before, during, after) => {
      const builds = `${before}${during}B${after}`;
      const { firstBad, ran } = await search(builds);
      expect(firstBad).toBe(builds.indexOf("B"));
      expect(new Set(ran).size).toBe(ran.length);
    }),
    { seed: 8, numRuns: 500 },
  );
});

it("runs 11 of 1,000 builds", async () => {
  const { firstBad, ran } = await search("g".repeat(317) + "B".repeat(683));
  expect([firstBad, ran.length]).toEqual([317, 11]);
});

it("finds a fault that came and went before only when it runs them all", async () => {
  expect((await search("BgggB")).firstBad).toBe(4);
  expect((await search("BgggB", { all: true })).firstBad).toBe(0);
});

it("follows the finding that is named, not that of the newest build", async () => {
  expect((await search("gBBxx")).firstBad).toBe(3);
  expect((await search("gBBxx", { finding: "EMPTY" })).firstBad).toBe(1);
});

it("takes an error for the same fault by its fingerprint, whatever its words", async () => {
  expect((await search("gzyx", { all: true })).marks).toEqual(["good", "unknown", "bad", "bad"]);
});

describeWith([build(6441), build(8224), build(9222), templates], "conform bisect", () => {
  const run = (id, ...flags) =>
    conform(["bisect", inRepo("cases", `${id}.yaml`), "--templates", templates.path, ...flags]);

  it("passes over a build that fails in another way and one that does not start", async () => {
    const broken = ["--llama-server", "broken=./missing"];
    const found = await run("qwen3-coder/indented-line", ...on(6441, 8224), ...broken, ...on(9222), "--all");
    expect(found.stdout).toMatch(/broken +skipped \(error: cannot start/);
    expect(found.stdout).toMatch(/6441 +skipped \(fail: grammar-refuses-format/);
    expect(found.stdout).toContain("The last good build before it is 8224.\nIt may have come with broken");
    expect([found.code, lastLine(found)]).toEqual([0, "9222"]);
  });

  it("names no build if none is bad", async () => {
    expect(await run("hermes/one-call", ...on(8224, 9222))).toMatchObject({
      code: 2,
      stderr: "conform: no build fails one-call\n",
    });
  });
});
