import { existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { noteCase } from "../support/cases.js";
import { cleanUp, scratch, start } from "../support/cli.js";
import { build } from "../support/needs.js";
import { TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";

afterAll(cleanUp);

/** Saves as editors do, by putting a new file in the old one's place, and gives what the next run prints. */
async function save(run, name, text) {
  await run.waitFor(/Watching/);
  run.stdout = run.stderr = "";
  writeFileSync(join(run.cwd, ".draft"), text);
  renameSync(join(run.cwd, ".draft"), join(run.cwd, name));
  await run.waitFor(/Watching/);
  return run.stdout;
}

it("runs again when a case or a parser's import changes, and outlives a broken file", async () => {
  const cwd = scratch({
    "cases/a.json": noteCase("x", { output: "Hi", expect: { content: "Hi" } }),
    "parser.mjs":
      'import { tail } from "./tail.mjs"; export const parse = ({ output }) => ({ content: output + tail });',
    "tail.mjs": 'export const tail = "!";',
  });
  const run = start(["--watch", "--parser", "parser.mjs", "--json", "cases/out.json"], { cwd });
  await run.waitFor(/1 failed/);
  expect(await save(run, "tail.mjs", 'export const tail = "";')).toMatch(/^tail.mjs changed.*1 passed/s);
  await save(run, "cases/b.yaml", "version: [");
  // It comes through another pipe than the line that ends the run, and so may come later.
  await expect.poll(() => run.stderr).toMatch(/b.yaml:1:\d+: /);
  expect(
    await save(run, "cases/b.yaml", JSON.stringify(noteCase("x", { output: "Ho", expect: {} }))),
  ).toMatch(/^cases.b.yaml changed.*2 passed/s);
  expect((await run.stop()).code).toBe(130);
});

it("lets a run that a change interrupts tidy up", async () => {
  const cwd = scratch({
    "cases/a.json": noteCase("x", { output: "Hi", expect: { content: "Hi" } }),
    "parser.mjs": `import { writeFileSync } from "node:fs";
      export const parse = () => new Promise(() => writeFileSync("asked", ""));`,
  });
  const run = start(["--watch", "--parser", "parser.mjs", "--timeout", "600", "--json", "out/r.json"], {
    cwd,
  });
  await expect.poll(() => existsSync(join(cwd, "asked"))).toBe(true);
  writeFileSync(join(cwd, ".draft"), "export const parse = ({ output }) => ({ content: output });");
  renameSync(join(cwd, ".draft"), join(cwd, "parser.mjs"));
  await run.waitFor(/1 passed.*Watching/s);
  expect(readdirSync(join(cwd, "out"))).toEqual([".gitignore", "r.json"]);
});

describeWith([build(9222)], "watching a template", () => {
  it("shows what an edit takes out of the prompt", async () => {
    const cwd = scratch({ "cases/a.json": noteCase("x"), "my.jinja": TEST_TEMPLATE });
    const run = start(
      ["--watch", "--llama-server", build(9222).path, "--", "--chat-template-file", "my.jinja"],
      { cwd },
    );
    await run.waitFor(/Watching/);
    expect(run.stdout).not.toContain("prompt-mismatch");
    const withoutTools = TEST_TEMPLATE.replace("(tool.function | tojson)", "tool.function.name");
    expect(await save(run, "my.jinja", withoutTools)).toMatch(
      /prompt-mismatch.*lacks the parameter post_note.text/,
    );
  });
});
