// What the page does with many, large, hostile or thin results. These need no server.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { Judge } from "../../dist/assert/judge.js";
import { llamaCppTraits } from "../../dist/engines/llama-cpp/traits.js";
import { builtinFormats, loadCase } from "../../dist/index.js";
import { readResults } from "../../dist/replay/results-file.js";
import { diffFixTemplate, renderDoctorPage } from "../../dist/report/doctor-page.js";
import { htmlReporter } from "../../dist/report/html.js";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, inRepo, results, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { completion, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { caseNames, copied, needing, open, region, startViewer, test, title, viewLink } from "./pages.js";

needing();
test.afterAll(cleanUp);

const VIEWS = ["Span map", "Diff", "Layers", "Stream"];

function reportOf(all, budget) {
  const cwd = scratch();
  const reporter = htmlReporter(join(cwd, "reports/index.html"), { budget });
  for (const result of all) reporter.add(result);
  reporter.finish();
  return cwd;
}

const failing = async () =>
  (await results([], { cwd: scratch({ "cases/a.json": noteCase("a", { output: noteCall("b") }) }) }))
    .results[0];

test("a long list keeps only the rows in sight, and reaches its end", async ({ page }) => {
  const result = await failing();
  await open(
    page,
    reportOf(Array.from({ length: 3000 }, (_, index) => ({ ...result, case: `case-${index}` }))),
  );
  await expect(region(page, "Problems")).toContainText("3,000 results");
  expect(await caseNames(page).count()).toBeLessThan(100);
  await page.locator(".case-list").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await page.getByRole("link", { name: "case-2999 on reference: fail" }).click();
  await expect(region(page, "Diff")).toContainText("1 field of");
});

test("a model's markup stays text in every view, and a large integer keeps its digits", async ({ page }) => {
  const markup = '</script><!--<script>alert(1)</script><img src="http://127.0.0.1:1/x" onerror="alert(2)">';
  const output = `${markup}\u202e<tool_call>{"name":"post_note","arguments":{"n":9007199254740993}}</tool_call>`;
  const hostile = {
    version: 1,
    id: markup,
    title: markup,
    source: "javascript:alert(3)",
    format: "hermes",
    request: { ...NOTE_REQUEST, messages: [{ role: "user", content: markup }] },
    output,
    expect: { content: markup, tool_calls: [{ name: "post_note", arguments: { n: 1 } }] },
  };
  await open(page, (await conform([], { cwd: scratch({ "cases/a.json": hostile }) })).cwd);
  await expect(page.getByRole("row", { name: /arguments\s*\.n/ })).toContainText("9007199254740993");
  await viewLink(page, "Span map").click();
  expect(await region(page, "Raw output").locator("pre").textContent()).toBe(output);
  await expect(region(page, "Raw output").locator('[data-code="U+202E"]')).toHaveCount(1);
  for (const view of VIEWS.slice(0, 3)) {
    await viewLink(page, view).click();
    await expect(region(page, view)).toContainText(markup);
    await expect(page.locator('img, a[href^="javascript"]')).toHaveCount(0);
  }
});

test("a long argument is folded around what differs, and opens in steps", async ({ page }) => {
  const half = "a line of the file\n".repeat(10_000);
  const long = noteCase(`${half}old word\n${half}`, { output: noteCall(`${half}new word\n${half}`) });
  await open(page, (await conform([], { cwd: scratch({ "cases/a.json": long }) })).cwd, {
    case: "cases/a",
    view: "diff",
  });
  const row = page.getByRole("row", { name: /arguments\s*\.text/ });
  await expect(row.locator("del, ins")).toHaveText(["old", "new"]);
  const length = async () => (await row.textContent()).length;
  const folded = await length();
  expect(folded).toBeLessThan(3000);
  await row
    .getByRole("button", { name: /more characters/ })
    .first()
    .click();
  await expect.poll(length).toBeGreaterThan(folded + 3000);
});

test("the span map pins the place where a model left its format", async ({ page }) => {
  const output = '<tool_call>\n{"name": "post_note", "arguments": {"text": oops}}\n</tool_call>';
  const broken = noteCase("", { format: "hermes", output, expect: undefined });
  await open(page, (await conform([], { cwd: scratch({ "cases/a.json": broken }) })).cwd, {
    case: "cases/a",
  });
  await expect(region(page, "Raw output")).toContainText('"text": malformed hereoops');
});

test("without raw output, the reply shows where a finding lies", async ({ page }) => {
  const content = 'Let me look.\n<tool_call>\n{"name": "list_alarms", "arguments": {}}\n</tool_call>';
  await open(
    page,
    (await conform(["t.har"], { cwd: scratch({ "t.har": har({ reply: completion({ content }) }) }) })).cwd,
  );
  await expect(region(page, "Raw output")).toContainText("not known");
  await expect(region(page, "Reply")).toContainText("Let me look. call-in-content<tool_call>");
});

/** The report of a server's attempts, in each of which the model wrote one text and the reply has another. */
function reportOfAttempts(...all) {
  const subject = loadCase(join(scratch({ "a.json": noteCase("a", { expect: undefined }) }), "a.json"));
  const attempts = all.map(([mode, wrote, got]) => {
    const calls = [{ id: "1", name: "post_note", arguments: JSON.stringify({ text: got }) }];
    return {
      mode,
      raw: noteCall(wrote),
      reply: { content: "", reasoning: "", calls, finishReason: "tool_calls" },
    };
  });
  const observed = { author: "script", parser: "server", engine: llamaCppTraits, attempts };
  return reportOf([new Judge(builtinFormats).judge(subject, "t", observed)]);
}

test("a change deep in a long argument is in sight, or one click on its finding away", async ({ page }) => {
  const half = "a line of the file\n".repeat(530);
  await page.setViewportSize({ width: 1280, height: 900 });
  await open(
    page,
    reportOfAttempts(["whole", `${half}two  words\n${half}end`, `${half}two words\n${half}end`]),
  );
  await expect(region(page, "Raw output").locator(".lost")).toBeInViewport();
  await page.setViewportSize({ width: 390, height: 600 });
  await viewLink(page, "Layers").click();
  await region(page, "Findings")
    .getByRole("button", { name: /differs at character/ })
    .first()
    .click();
  await expect(region(page, "Reply").locator(".lost")).toBeInViewport();
});

test("each attempt with a raw output of its own has its own span map", async ({ page }) => {
  await open(page, reportOfAttempts(["whole", "one", "one"], ["whole, run 2", "two  words", "two words"]));
  await expect(page.getByLabel("Attempt")).toHaveValue("whole, run 2");
  await expect(region(page, "Span map")).toContainText("1 space lost");
  await page.getByLabel("Attempt").selectOption("whole");
  await expect(region(page, "Raw output").locator(".as-argument")).toHaveText("one");
});

test("tools that share a parameter each light their own definition, not the system prompt's mention", async ({
  page,
}) => {
  const names = ["get_wind", "get_tide"];
  const parameters = { type: "object", properties: { port: { type: "string", description: "Its name" } } };
  const tools = names.map((name) => ({
    type: "function",
    function: { name, description: `Looks up ${name.slice(4)}.`, parameters },
  }));
  const system = "Prefer get_tide.";
  const definitions = tools.map(
    ({ function: { name, description } }) =>
      `// ${description}\ntype ${name} = (_: {\n// Its name\nport: string,`,
  );
  const prompt = `${system}\n${definitions.join("\n}) => any;\n")}\n}) => any;`;
  const request = { tools, messages: [{ role: "system", content: system }] };
  const result = await failing();
  await open(page, reportOf([{ ...result, detail: { ...result.detail, request, prompt } }]), {
    case: result.case,
    view: "layers",
  });
  for (const [index, name] of names.entries()) {
    await region(page, "Request")
      .getByRole("button", { name: `tool ${name}` })
      .click();
    await expect(region(page, "Prompt").locator(".lit")).toHaveText(definitions[index]);
  }
});

test("the doctor's page shows the lines in which a newer template differs, whatever its line ends", async ({
  page,
}) => {
  const lines = Array.from({ length: 20 }, (_, index) => `line ${index + 1}`);
  const cwd = scratch({ "new.jinja": lines.with(9, "mended").join("\n"), "reports/index.html": "" });
  const fix = {
    template: join(cwd, "new.jinja"),
    verified_on: "puppet",
    steps: [],
    caveats: [],
    command: "",
  };
  const check = { subject: "pi", verdict: "fixable", findings: [], tried: [], fix };
  const hunks = diffFixTemplate(check, lines.join("\r\n"));
  writeFileSync(join(cwd, "reports/index.html"), renderDoctorPage({ checks: [check], notes: [] }, [hunks]));
  await open(page, cwd);
  await expect(page.getByRole("heading", { level: 2 })).toHaveText("pi is fixable");
  await expect(page.getByRole("figure", { name: "At line 7 of yours" }).locator("del, ins")).toHaveText([
    "-line 10",
    "+mended",
  ]);
});

test("a command asks for the secret that the report lacks, and says so", async ({ page }) => {
  const cwd = scratch({ "cases/a.json": noteCase("a") });
  const note = page.getByText("The report holds no secret.");
  await conform(["--parser-cmd", "TOKEN=tulip node -v"], { cwd });
  await open(page, cwd, { case: "cases/a" });
  await expect(note).toContainText("first set TOKEN.");
  expect(await copied(page, "Copy the rerun command")).toMatch(
    /--parser-cmd '?TOKEN='?"\$\{TOKEN:\?\}"' node -v'/,
  );

  await conform(["--parser-cmd", "node -v"], { cwd });
  await open(page, cwd, { case: "cases/a" });
  expect(await copied(page, "Copy the rerun command")).toContain("--parser-cmd 'node -v'");
  await expect(note).toHaveCount(0);
});

test("a result that cannot be read does not take the other target's with it", async ({ page }) => {
  const result = await failing();
  const findings = result.findings.map((finding) => ({ ...finding, evidence: undefined }));
  await open(page, reportOf([{ ...result, target: "edited", findings }, result]));
  await expect(page.getByRole("article")).toContainText("This result cannot be read");
  await page.keyboard.press("l");
  await expect(region(page, "Diff")).toContainText("1 field of");
});

test("a result that found no room says so", async ({ page }) => {
  const result = await failing();
  const none = { results: 0, details: 0 };
  const cwd = reportOf([result, { ...result, case: "passing", status: "pass", findings: [] }], {
    failures: { ...none, results: 1e6 },
    others: none,
  });
  await open(page, cwd, { case: result.case, view: "layers" });
  await expect(region(page, "Request")).toContainText("no room for the request");
  await expect(region(page, "Raw output")).toContainText("post_note");
  await open(page, cwd, { case: "passing" });
  await expect(page.getByRole("article")).toContainText("no room for more of this result");
});

test("conform view opens a results file of version 1, which has no detail", async ({ page }) => {
  const file = inRepo("test/samples/results-v1.json");
  const { url } = await startViewer(scratch(), file);
  for (const { case: id, target, raw } of readResults(file).results) {
    await page.goto(`${url}#${new URLSearchParams({ case: id, on: target, view: "map" })}`);
    await expect(title(page)).toContainText(id);
    await expect(region(page, "Raw output")).toContainText(raw ?? "not known");
    for (const view of VIEWS) {
      await viewLink(page, view).click();
      await expect(viewLink(page, view)).toHaveAttribute("aria-current", "page");
      await expect(page.locator(".view-bar + *")).not.toBeEmpty();
    }
  }
});
