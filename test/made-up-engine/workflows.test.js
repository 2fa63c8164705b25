// An engine is one folder and one entry in the registry. Every workflow must follow from those.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { noteCase } from "../support/cases.js";
import { scratch } from "../support/cli.js";
import { loadLibraryWithParrot } from "./registered.js";

const { bisect, exportFailure, minimize, run } = await loadLibraryWithParrot();

function writeCases() {
  const folder = scratch({
    "healthy.json": noteCase("milk", { template: undefined }),
    "spaces.json": noteCase("  milk and a long tail of other words", { template: undefined }),
  });
  const at = (name) => join(folder, name);
  return { at, file: at("spaces.json"), paths: [at("healthy.json"), at("spaces.json")] };
}

const statuses = ({ results }) => results.map(({ target, status }) => `${target}: ${status}`);

it("runs cases, with a column for each version", async () => {
  const outcome = await run({ paths: writeCases().paths, parrot: ["old=1", "new=2"] });
  expect(statuses(outcome)).toEqual(["old: pass", "new: pass", "old: pass", "new: fail"]);
  expect(outcome.exitCode).toBe(1);
});

it("takes the engine's own flags, and stores only those that a replay uses", async () => {
  const { at, paths } = writeCases();
  const warnings = [];
  const serverArgs = ["-k", "--key=very-secret"];
  const warn = (warning) => warnings.push(warning);
  const outcome = await run({ paths, parrot: ["2"], serverArgs, json: at("results.out"), warn });
  expect(statuses(outcome)).toEqual(["2: pass", "2: pass"]);
  expect(warnings).toEqual(["left out, since they do not apply to Parrot's parser: --key"]);
  const stored = readFileSync(at("results.out"), "utf8");
  expect(JSON.parse(stored).targets[0].args).toEqual(["--parrot", "2", "--", "--keep-spaces"]);
  expect(stored).not.toContain("very-secret");
});

it("checks the engine's option", async () => {
  await expect(run({ paths: writeCases().paths, parrot: [""] })).rejects.toThrow(/parrot.*a version/);
});

it("keeps a baseline", async () => {
  const { at, paths } = writeCases();
  const options = { paths, parrot: ["2"], baseline: at("known.out") };
  await run({ ...options, updateBaseline: true });
  expect((await run(options)).exitCode).toBe(0);
});

it("finds the first bad version", async () => {
  const found = await bisect({ file: writeCases().file, parrot: ["1", "1.5", "2", "3"] });
  expect(found).toMatchObject({ lastGood: "1.5", firstBad: "2" });
});

it("minimizes a failure", async () => {
  const { at, file } = writeCases();
  await minimize({ file, parrot: ["2"], out: at("small.json") });
  expect(readFileSync(at("small.json"), "utf8")).not.toContain("long tail");
  const outcome = await run({ paths: [at("small.json")], parrot: ["1", "2"] });
  expect(statuses(outcome)).toEqual(["1: pass", "2: fail"]);
});

it("exports the engine's own script, and no test for another engine", async () => {
  const { at, file } = writeCases();
  const { files } = await exportFailure({ file, parrot: ["2"], out: at("bundle") });
  expect(readFileSync(at("bundle/run.sh"), "utf8")).toContain("parrot@2");
  expect(files).not.toContain("test-chat.cpp");
});
