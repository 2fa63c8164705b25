import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { parse } from "yaml";
import { noteCase, onBuild } from "../support/cases.js";
import { cleanUp, inRepo, ROOT, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { actionlint, build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { completion } from "../support/traffic.js";

afterAll(cleanUp);

const ACTION = readFileSync(inRepo("action.yml"), "utf8");
const WORKFLOW = readFileSync(inRepo("examples/workflow.yml"), "utf8");

describeWith([actionlint], "the example workflow", () => {
  function lint(workflow) {
    const cwd = scratch({
      ".git/HEAD": "",
      ".github/workflows/w.yml": workflow,
      "tools/conform/action.yml": ACTION,
    });
    return spawnSync(actionlint.path, [], { cwd, encoding: "utf8" });
  }

  it("passes actionlint, which also holds it against the action's inputs", () => {
    expect(lint(WORKFLOW)).toMatchObject({ status: 0, stdout: "" });
    expect(lint(WORKFLOW.replace("baseline:", "known:")).stdout).toContain('input "known" is not defined');
  });
});

function runStep(given, cwd) {
  const { inputs, runs } = parse(ACTION);
  const step = runs.steps.find(({ name }) => name === "Run conform");
  const filled = (text) =>
    text.replace(/\$\{\{ inputs\.(\S+) \}\}/, (_, name) => given[name] ?? inputs[name].default ?? "");
  const env = {
    ...process.env,
    ...Object.fromEntries(Object.entries(step.env).map(([name, text]) => [name, filled(text)])),
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_STEP_SUMMARY: "summary",
  };
  return spawnSync("bash", ["-eo", "pipefail", "-c", step.run], { cwd, env, encoding: "utf8" });
}

it.each([
  [{ "llama-server": " \n" }, 2, /nothing of yours to check: llama-server is empty/],
  [{ "llama-server": "server=" }, 2, /--llama-server is empty/],
  [{ command: "nurse" }, 2, /command must be run or doctor/],
  [{ paths: "traffic.har" }, 0, /^$/],
  [{ paths: inRepo("examples/rubra-cases"), args: `--parser\n${inRepo("examples/rubra.js")}` }, 0, /^$/],
])("with no binary, %j gives %i", (given, status, message) => {
  const cwd = scratch({
    "cases/a.json": noteCase("x"),
    "traffic.har": har({ reply: completion({ content: "Fine." }) }),
  });
  expect(runStep(given, cwd)).toMatchObject({ status, stderr: expect.stringMatching(message) });
});

it.each([
  ["checkout", 5],
  ["upload-artifact", 6],
  ["download-artifact", 7],
])("uses actions/%s from version %i on, which runs on Node 24", (name, first) => {
  const uses = [...(ACTION + WORKFLOW).matchAll(new RegExp(`actions/${name}@v(\\d+)`, "g"))];
  expect(new Set(uses.map(([, version]) => Number(version) >= first))).toEqual(new Set([true]));
});

describeWith([build(8224), build(9222)], "the action's step", () => {
  it("runs as a runner would run it, takes its inputs as text, and writes the job summary", () => {
    const folder = "my $(touch ran) cases";
    const cwd = scratch({ [`${folder}/a.json`]: noteCase(" x") });
    const given = {
      paths: folder,
      "llama-server": `${onBuild(8224)[1]}\r\n\n${onBuild(9222)[1]}\n`,
      args: onBuild(9222).slice(2).join("\n"),
    };
    expect(runStep(given, cwd).status).toBe(1);
    expect(readFileSync(join(cwd, "summary"), "utf8")).toMatch(
      /1 failure.*`8224` \| 0 \| 1.*`9222` \| 1 \| 0/s,
    );
    expect(readdirSync(join(cwd, "reports"))).toEqual([
      ".gitignore",
      "index.html",
      "junit.xml",
      "results.json",
      "summary.md",
    ]);
    expect(existsSync(join(cwd, "ran"))).toBe(false);
  });

  it("runs the doctor, whose cure stands in the job summary", () => {
    const cwd = scratch({ "a.json": noteCase(" x") });
    const [, binary, ...args] = onBuild(9222);
    const given = { command: "doctor", paths: "a.json", "llama-server": binary, args: args.join("\n") };
    expect(runStep(given, cwd).status).toBe(1);
    expect(readFileSync(join(cwd, "summary"), "utf8")).toMatch(/0 of 1 working.*repair/s);
    expect(readdirSync(join(cwd, "reports"))).toEqual(expect.arrayContaining(["fixes", "junit.xml"]));
  });
});
