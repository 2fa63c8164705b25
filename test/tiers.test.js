import { readdirSync, readFileSync } from "node:fs";
import { sep } from "node:path";
import { expect, it } from "vitest";
import { inRepo, start } from "./support/cli.js";
import { build } from "./support/needs.js";
import { describeWith } from "./support/suite.js";

const IN_A_TIER = /^browser\/.*\.spec\.js$|^[^.]+(?:\.cli|\.engines|\.python|\.windows)?\.test\.js$/;
const NAMED_AS_A_TEST = /\.(?:test|spec)\./;
const DECLARES_A_TEST = /^\s*(?:it|test)(?:\.each|\.for)?\(/m;
/** Renews the demo and the README's picture, when someone runs it. */
const DEMO_SCRIPT = "browser/demo/renew.js";
/** Both the cli tier and the python tier import these. */
const SHARED_BY_TIERS = ["sglang/suite.js", "support/engine-workflows.js", "vllm/suite.js"];

it("has every file of tests in a tier", () => {
  const files = readdirSync(inRepo("test"), { recursive: true })
    .map((path) => path.replaceAll(sep, "/"))
    .filter((path) => /\.[cm]?[jt]sx?$/.test(path))
    .filter(
      (path) =>
        NAMED_AS_A_TEST.test(path) || DECLARES_A_TEST.test(readFileSync(inRepo("test", path), "utf8")),
    );
  expect(files).toContain("tiers.test.js");
  expect(files.filter((path) => !IN_A_TIER.test(path)).sort()).toEqual([DEMO_SCRIPT, ...SHARED_BY_TIERS]);
});

it("keeps the command and real servers out of the unit tier", () => {
  expect(() => start(["--version"], { cwd: inRepo() })).toThrow(".cli.test.js");
  expect(() => describeWith([build(9222)], "a real server", () => {})).toThrow(".engines.test.js");
});
