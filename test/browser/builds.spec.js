// The report of cases that were replayed on two real builds.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, results, scratch } from "../support/cli.js";
import { scriptedModel, startServer, TEST_TEMPLATE } from "../support/scripted-model.js";
import { NOTE_REQUEST, noteCall } from "../support/traffic.js";
import {
  caseNames,
  copiedArgs,
  expectAccessible,
  headline,
  needing,
  open,
  region,
  test,
  title,
  viewLink,
} from "./pages.js";
import { BUILDS, runOnBuilds } from "./real-runs.js";

needing(...BUILDS);
let cwd;
test.beforeAll(async () => {
  cwd = await runOnBuilds();
});
test.afterAll(cleanUp);

const INDENTED = { case: "cases/indented", on: "new" };

test("the overview tells a new failure from a known one, and leads to it", async ({ page }) => {
  await open(page, cwd, {});
  await expect(headline(page)).toHaveText("1 new failure");
  const problem = region(page, "Problems").getByRole("link");
  await expect(problem).toHaveText([/^arguments-altered server.*0 on old, 1 on new.*1 result$/]);
  await expect(region(page, "Known problems").getByRole("link")).toHaveText([
    /^arguments-altered.*1 result$/,
  ]);
  await expect(region(page, "Not checked").getByRole("link")).toHaveText([/^blocked.*grammar.*2 results$/]);
  await expect(region(page, "Formats by targets").getByRole("link")).toHaveText([
    /on old: 1 blocked, 3 pass/,
    /on new: 1 fail, 1 known, 1 blocked, 1 pass/,
  ]);
  await expect(region(page, "Against the baseline").locator(".card")).toHaveText([
    /^1 new\s*cases.indentednew$/,
    /^1 fixed\s*cases.nestedold$/,
    /^1 still failing\s*cases.nestednew$/,
  ]);
  await expectAccessible(page);
  await problem.click();
  await expect(title(page)).toContainText("cases/indented on new");
  await expect(caseNames(page)).toHaveText(["cases/indented"]);
});

test("the span map shows the lost space, and links each part to its field", async ({ page }) => {
  await open(page, cwd, INDENTED);
  const [raw, reply] = [region(page, "Raw output"), region(page, "Reply")];
  await expect(page.getByRole("list", { name: "What became of it" })).toHaveText(
    "lost 1 space lost from tool_calls[0].arguments.text",
  );
  expect(await raw.locator("pre").textContent()).toBe(noteCall("    indented"));
  expect(await raw.locator(".lost").allTextContents()).toEqual([" "]);
  await expect(page.locator(".ribbons span")).toHaveText(["lost"]);
  await expectAccessible(page);

  await raw.getByText("post_note").hover();
  await expect(reply.locator(".lit")).toHaveText("post_note");
  await page.mouse.move(0, 0);
  await reply.getByText("indented").focus();
  await expect(raw.locator(".lit")).toHaveText("indented");
  await expect(region(page, "Span map").locator(".pointer")).toContainText(
    "arrived in tool_calls[0].arguments.text",
  );
});

test("look-alikes and whitespace can be shown, and are still copied as they are", async ({ page }) => {
  await open(page, cwd, { case: "cases/fine", on: "new" });
  await expect(page.getByText("All that the model wrote is where it belongs.")).toBeVisible();
  const raw = region(page, "Raw output").locator("pre");
  await expect(raw.locator("[data-code]")).toHaveCount(0);
  await page.getByLabel("Invisibles").check();
  await expect(raw.locator('[data-code="U+FF5C"], [data-code="U+2581"]')).toHaveText(["｜", "▁"]);
  await expect(raw.locator(".newline")).toHaveCount(6);
  expect(await raw.textContent()).toBe(noteCall("a｜b ▁c"));
});

test("a blocked result shows where the grammar refused", async ({ page }) => {
  await open(page, cwd);
  await page.getByRole("link", { name: "cases/stray on new: blocked" }).click();
  await page.reload();
  await expect(region(page, "Raw output")).toContainText("<function=refused hereother>");
});

test("the diff compares with the expectation, or any two columns", async ({ page }) => {
  await open(page, cwd, { ...INDENTED, view: "diff" });
  const row = page.getByRole("row", { name: /arguments\s*\.text/ });
  await expect(row.locator("del")).toHaveCount(1);
  expect(await row.getByRole("cell").allTextContents()).toEqual(["    indented", "   indented"]);
  await expectAccessible(page);
  await page.getByLabel("The right column").selectOption("old, streamed");
  await expect(page.getByText("No field differs.")).toBeVisible();
  await page.getByLabel("The left column").selectOption("new, streamed");
  await page.reload();
  await expect(row.locator("ins")).toHaveCount(1);
  expect(await row.getByRole("cell").allTextContents()).toEqual(["   indented", "    indented"]);
});

test("the layers mark the server, and where each part landed in the prompt", async ({ page }) => {
  await open(page, cwd, { ...INDENTED, view: "layers" });
  await expect(region(page, "Layers").getByRole("heading")).toHaveText([
    /Request from the client\s*$/,
    /Prompt from the template\s*$/,
    /Raw output from the model\s*$/,
    /Reply from the server\s*blamed/,
  ]);
  await expect(region(page, "Prompt").locator("mark")).toHaveText([/^\{.*"post_note".*\}$/, "Post it."]);
  await region(page, "Request")
    .getByRole("button", { name: /Post it/ })
    .click();
  await expect(region(page, "Prompt").locator(".lit")).toHaveText("Post it.");
});

test("the stream opens at the event that went wrong, and steps from there", async ({ page }) => {
  await open(page, cwd, { ...INDENTED, view: "stream" });
  const soFar = region(page, "Message so far").locator("pre").last();
  await expect(soFar).toHaveText(/^\{"text":" {3}i/);
  await expect(soFar.locator("ins")).toContainText("i");
  await expect(region(page, "On the wire")).toContainText("chat.completion.chunk");
  await expectAccessible(page);
  await page.keyboard.press(",");
  await expect(soFar).toHaveText(/^\{"text":" *$/);
  await page.getByRole("slider").press("End");
  await expect(soFar).toHaveText(/^\{"text":" {3}indented"\}$/);
  await expect(region(page, "On the wire")).toContainText("[DONE]");
  await page.getByRole("button", { name: /Go to event \d+: arguments-altered/ }).click();
  await expect(region(page, "Events").locator("[aria-current=step]")).toContainText("fault");
  await page.getByRole("button", { name: "Play" }).click();
  await expect(region(page, "On the wire")).toContainText("[DONE]");
});

test("filters combine, and live in the URL", async ({ page }) => {
  await open(page, cwd);
  await page.getByLabel("Tag").selectOption("look-alike");
  await expect(caseNames(page)).toHaveText(["cases/fine"]);
  await page.getByRole("button", { name: "Clear filters" }).click();
  await page.getByRole("button", { name: "1 known" }).click();
  await page.getByLabel("Layer").selectOption("server");
  await page.getByLabel("Rule").selectOption("parse-differs");
  await page.getByRole("searchbox").fill("NESTED post_note");
  await page.reload();
  await expect(caseNames(page)).toHaveText(["cases/nested"]);
  await page.getByLabel("Target", { exact: true }).selectOption("old");
  await expect(page.getByText("No case matches.")).toBeVisible();
});

test("the keyboard reaches cases, targets, views and the theme", async ({ page }) => {
  await open(page, cwd, {});
  await expect(caseNames(page)).toHaveCount(4);
  for (const [key, shown] of [
    ["j", "indented on new"],
    ["j", "nested on new"],
    ["k", "indented on new"],
    ["h", "indented on old"],
  ]) {
    await page.keyboard.press(key);
    await expect(title(page)).toContainText(shown);
  }
  await expect(region(page, "Span map")).toBeVisible();
  await page.keyboard.press("2");
  await expect(viewLink(page, "Diff")).toHaveAttribute("aria-current", "page");
  await page.keyboard.press("t");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Next and previous case");
  await page.keyboard.press("Escape");
  await page.keyboard.press("/");
  await page.keyboard.type("old jokes");
  await expect(page.getByRole("searchbox")).toHaveValue("old jokes");
  await expect(title(page)).toContainText("indented on old");
});

test("the copied commands rerun and export this result alone", async ({ page }) => {
  await open(page, cwd, INDENTED);
  const report = () => readFileSync(join(cwd, "reports/index.html"), "utf8");
  const before = report();
  const rerun = await results(await copiedArgs(page, "Copy the rerun command"), { cwd });
  expect(report() === before).toBe(true);
  expect(rerun.results.map((result) => [result.case, result.target, result.status])).toEqual([
    ["cases/indented", "new", "fail"],
  ]);
  const exported = await conform(await copiedArgs(page, "Copy the export command"), { cwd });
  expect([exported.code, exported.stderr]).toEqual([0, ""]);
});

test("an upgrade shows what is worse, under the names of the builds, and each count opens its list", async ({
  page,
}) => {
  const cases = {
    fine: noteCase("fine"),
    first: noteCase("  first"),
    second: noteCase("   second"),
    ended: noteCase("line\n"),
  };
  const wrong = noteCase("a", { output: noteCall("b") });
  const files = Object.entries({ ...cases, wrong }).map(([name, text]) => [`cases/${name}.json`, text]);
  const flags = BUILDS.flatMap(({ path }) => ["--llama-server", path]);
  const run = await results([...flags, "--template", "t.jinja", "--cuts", "0", "--markdown", "m.md"], {
    cwd: scratch({ ...Object.fromEntries(files), "t.jinja": TEST_TEMPLATE }),
  });
  const summary = "llama.cpp 9222 against llama.cpp 8224: 2 worse, 1 better, 1 failing on both";
  expect(run.stdout).toContain(`${summary}\n  2 worse\n    cases/first\n    cases/second\n`);
  expect(readFileSync(join(run.cwd, "m.md"), "utf8")).toMatch(/2 worse<.summary>\s+- `cases.first`/);
  expect([...new Set(run.results.map(({ target }) => target))]).toEqual(BUILDS.map(({ path }) => path));
  await open(page, run.cwd);
  await expect(headline(page)).toHaveText(summary);
  await expect(page.locator(".case-list thead th")).toHaveText(["Case", "llama.cpp 8224", "llama.cpp 9222"]);
  await expect(region(page, "Problems").getByRole("link", { name: /^arguments-altered/ })).toHaveText([
    /differs at character ….*0 on llama.cpp 8224, 2 on llama.cpp 9222.*known as leading-space-lost/,
    /1 on llama.cpp 8224, 0 on llama.cpp 9222.*known as last-line-break-lost/,
  ]);
  await expectAccessible(page);
  await page.getByRole("link", { name: "2 worse" }).click();
  await expect(caseNames(page)).toHaveText(["cases/first", "cases/second"]);
  await page.getByRole("link", { name: "1 better" }).click();
  await expect(caseNames(page)).toHaveText(["cases/ended"]);
  await page.getByRole("link", { name: "1 failing on both" }).click();
  await expect(caseNames(page)).toHaveText(["cases/wrong"]);
});

test("repeated live runs show a pass rate with its interval", async ({ page }) => {
  const model = scriptedModel();
  const { url } = await startServer(model.command(BUILDS[1]));
  const request = await model.cue(url, NOTE_REQUEST, noteCall("milk"));
  const asking = (text) => noteCase(text, { request, output: undefined });
  const files = { "cases/met.json": asking("milk"), "cases/unmet.json": asking("bread") };
  const run = await conform(["--server", `live=${url}`, "--repeat", "2"], { cwd: scratch(files) });
  await open(page, run.cwd, { order: "run" });
  expect([run.code, run.stdout]).toEqual([0, expect.stringContaining("4 of 8 in all")]);
  await expect(headline(page)).toHaveText("No failure, but only 4 of 8 replies as expected");
  await expect(region(page, "Pass rates").getByRole("link")).toHaveText([
    /unmet on live0 of (\d) \(0% to \d\d%\)/,
    /met on live(\d) of \1 \(\d\d% to 100%\)/,
  ]);
});
