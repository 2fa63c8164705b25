import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import { cleanUp, conform, inRepo, scratch } from "../support/cli.js";
import { build, chromium, lacking } from "../support/needs.js";
import { NOTE_REQUEST, noteCall } from "../support/traffic.js";

const noBrowser = lacking(chromium);
test.skip(Boolean(noBrowser), noBrowser);
if (noBrowser) process.stderr.write(`Skipped the report's tests: each ${noBrowser}\n`);
test.afterAll(cleanUp);

const noteCase = (text, more) => ({
  version: 1,
  format: "qwen3-coder",
  request: NOTE_REQUEST,
  output: noteCall(text),
  expect: { tool_calls: [{ name: "post_note", arguments: { text } }] },
  ...more,
});

async function openReport(page, files, ...args) {
  const { cwd } = await conform(args, { cwd: scratch(files) });
  const troubles = [];
  page.on("request", (request) => request.url().startsWith("file:") || troubles.push(request.url()));
  page.on("pageerror", (error) => troubles.push(error));
  page.on("dialog", (dialog) => troubles.push(dialog.message()));
  await page.goto(pathToFileURL(join(cwd, "reports/index.html")).href);
  return troubles;
}

test("shows a real regression down to the lost space", async ({ page }) => {
  const lack = lacking(build(8224), build(9222));
  test.skip(Boolean(lack), lack);
  const template = inRepo("test/support/tagged-tools.jinja");
  const files = {
    "cases/fine.json": noteCase("fine"),
    "cases/indented.json": noteCase("    indented"),
    "cases/stray.json": noteCase("x", { output: noteCall("x").replace("post_note", "other") }),
  };
  const troubles = await openReport(
    page,
    files,
    "--template",
    template,
    "--llama-server",
    `old=${build(8224).path}`,
    "--llama-server",
    `new=${build(9222).path}`,
  );

  const grid = page.getByRole("navigation");
  await expect(grid.getByRole("columnheader")).toHaveText(["Case", "old", "new"]);
  await expect(grid.getByRole("cell")).toHaveText([/pass/, /fail/, /blocked/, /blocked/, /pass/, /pass/]);
  await expect(page.getByRole("heading", { level: 2 })).toContainText("cases/indented on new");
  await expect(page.getByRole("region", { name: "Findings" })).toContainText("arguments-altered server");
  expect(await page.getByRole("region", { name: "Raw output" }).locator("pre").textContent()).toBe(
    noteCall("    indented"),
  );
  const row = page.getByRole("row", { name: /arguments\s*\.text/ });
  expect(await row.getByRole("cell").allTextContents()).toEqual(["   ·indented", "   indented"]);
  await expect(row.locator("del")).toHaveText("·");
  await page.getByRole("button", { name: "streamed" }).click();
  await expect(page.getByRole("columnheader", { name: "Actual, streamed" })).toBeVisible();

  await page.getByRole("link", { name: "cases/stray on new: blocked" }).click();
  await page.reload();
  await expect(page.getByRole("region", { name: "Raw output" })).toContainText(
    "<function=refused hereother>",
  );
  expect(troubles).toEqual([]);
});

test("filters by status and by words, and pages through many cases", async ({ page }) => {
  await openReport(page, {});
  const rows = page.getByRole("navigation").getByRole("rowheader");
  await expect(rows).toHaveCount(200);
  await page.getByRole("button", { name: /Show more/ }).click();
  await expect(rows).toHaveCount(400);
  await page.getByRole("searchbox").fill("gemma4/one-call");
  await expect(rows).toHaveText([/gemma4\/one-call/]);
  await page.getByRole("button", { name: /skip/ }).click();
  await expect(page.getByText("No case matches.")).toBeVisible();
});

test("keeps a model's markup as text, and every digit of a large integer", async ({ page }) => {
  const markup = '</script><!--<script>alert(1)</script><img src="http://127.0.0.1:1/x" onerror="alert(2)">';
  const output = `${markup}<tool_call>{"name":"post_note","arguments":{"n":9007199254740993}}</tool_call>`;
  const expected = { content: markup, tool_calls: [{ name: "post_note", arguments: { n: 1 } }] };
  const hostile = {
    version: 1,
    id: markup,
    title: markup,
    source: "javascript:alert(3)",
    format: "hermes",
    request: NOTE_REQUEST,
    output,
    expect: expected,
  };
  const troubles = await openReport(page, { "cases/a.json": hostile });
  expect(await page.getByRole("region", { name: "Raw output" }).locator("pre").textContent()).toBe(output);
  await expect(page.getByRole("row", { name: /arguments\s*\.n/ })).toContainText("9007199254740993");
  await expect(page.locator('img, a[href^="javascript"]')).toHaveCount(0);
  expect(troubles).toEqual([]);
});
