import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { inRepo } from "../support/cli.js";
import { actionlint } from "../support/needs.js";
import { describeWith } from "../support/suite.js";

const WORKFLOW = readFileSync(inRepo(".github/workflows/test.yml"), "utf8");

describeWith([actionlint], "the workflow that runs these tests on three systems", () => {
  const lint = (input) => spawnSync(actionlint.path, ["-"], { input, encoding: "utf8" });

  it("passes actionlint, which knows the systems' names", () => {
    expect(lint(WORKFLOW)).toMatchObject({ status: 0, stdout: "" });
    expect(lint(WORKFLOW.replace("macos-latest", "mac-latest")).stdout).toContain('"mac-latest" is unknown');
  });
});
