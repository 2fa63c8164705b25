// What `git add -A` stages after a run.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { run } from "../../dist/index.js";
import { noteCase } from "../support/cases.js";
import { cleanUp, scratch } from "../support/cli.js";
import { installed } from "../support/needs.js";
import { describeWith } from "../support/suite.js";

afterAll(cleanUp);

async function listStaged(files, outputs) {
  const cwd = scratch({ "cases/note.json": noteCase("fine", { id: "fine" }), ...files });
  const paths = Object.entries(outputs).map(([option, path]) => [option, join(cwd, path)]);
  const updateBaseline = "baseline" in outputs;
  await run({ paths: [join(cwd, "cases")], ...Object.fromEntries(paths), updateBaseline });
  const git = (...args) =>
    execFileSync("git", args, { cwd, encoding: "utf8", env: { PATH: process.env.PATH } });
  git("init", "--quiet", "--initial-branch=main");
  git("add", "-A");
  return git("ls-files").trim().split("\n");
}

describeWith([installed("git")], "after a run", () => {
  it("git passes over the folders that were made for reports", async () => {
    const outputs = { html: "a/r.html", json: "b/deep/r.json", junit: "c/r.xml", markdown: "d/r.md" };
    expect(await listStaged({}, outputs)).toEqual(["cases/note.json"]);
  });

  it("git sees a folder that was there before, and one that was made for a baseline", async () => {
    const outputs = { markdown: "docs/r.md", baseline: "ci/known.json", json: "ci/r.json" };
    expect(await listStaged({ "docs/own.md": "Ours." }, outputs)).toEqual([
      "cases/note.json",
      "ci/known.json",
      "ci/r.json",
      "docs/own.md",
      "docs/r.md",
    ]);
  });
});
