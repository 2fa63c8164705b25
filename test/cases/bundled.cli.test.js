import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { cleanUp, results } from "../support/cli.js";

afterAll(cleanUp);

it("runs the bundled cases by default, and they pass on the reference parsers with no surprise", async () => {
  const run = await results([]);
  const scripted = run.results.filter(({ raw }) => raw !== null);
  expect(scripted.length).toBeGreaterThanOrEqual(300);
  const inFormatFolders = scripted.filter((result) => !result.case.startsWith("faults/"));
  expect(new Set(inFormatFolders.map(({ format }) => format)).size).toBe(17);
  expect(
    scripted.filter(
      ({ status, findings }) => status !== "pass" || findings.some(({ expected }) => !expected),
    ),
  ).toEqual([]);
  expect(run.code).toBe(0);
  expect(readFileSync(join(run.cwd, "reports/index.html"), "utf8")).toContain("hermes/one-call");
});
