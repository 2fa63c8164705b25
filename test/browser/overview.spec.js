// What the first page says of a run, and finding one's way from there. These need no server.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, inRepo, results, scratch } from "../support/cli.js";
import { noteCall } from "../support/traffic.js";
import {
  caseNames,
  copied,
  expectAccessible,
  headline,
  needing,
  open,
  region,
  test,
  title,
  viewLink,
} from "./pages.js";

needing();
test.afterAll(cleanUp);

/** Two failures, of which one is a page long, two passes and a skip. */
let cwd;
let stored;
test.beforeAll(async () => {
  const lines = "a line\n".repeat(150);
  cwd = scratch({
    "cases/fine.json": noteCase("a", { tags: ["plain"] }),
    "cases/good.json": noteCase("b"),
    "cases/live.json": noteCase("c", { output: undefined }),
    "cases/long.json": noteCase(lines, { output: noteCall(lines.toUpperCase()) }),
    "cases/silent.json": noteCase("d", { output: "No." }),
  });
  stored = (await results([], { cwd })).results;
});

const resultOf = (name, more) => ({ ...stored.find((result) => result.case === `cases/${name}`), ...more });

/** Has `conform merge` report results that a test has put together. */
function merged(all, { targets = [], args = [], files } = {}) {
  const folder = scratch({ "r.json": { version: 1, targets, results: all }, ...files });
  return conform(["merge", "r.json", ...args], { cwd: folder });
}

test("a run with no server says so, and what to do next", async ({ page }) => {
  // With an input it has a process of its own, started as in a fresh clone.
  const run = await conform([inRepo("cases/glm/one-call.yaml"), "--markdown", "m.md"], { input: "" });
  expect(run.stdout).toMatch(
    /Only conform's own parsers ran.*view --demo.*conform\.js doctor.*conform\.js record/s,
  );
  expect(readFileSync(join(run.cwd, "m.md"), "utf8")).toContain("Only conform's own parsers ran");
  await open(page, run.cwd);
  await expect(headline(page)).toHaveText("Only conform's own parsers ran");
  expect(await copied(page, /Copy .* doctor/)).toMatch(/^node \S+conform\.js doctor -- llama-server/);
  await expectAccessible(page);

  const onServer = await merged([resultOf("fine", { target: "mine" }), resultOf("good", { target: "mine" })]);
  expect(onServer.stdout).not.toContain("own parsers");
  await open(page, onServer.cwd);
  await expect(headline(page)).toHaveText("All 2 results pass");
  await expect(region(page, "What next")).toHaveCount(0);
});

test("failures that the baseline lists are not red, and a partly fixed case is in its panel", async ({
  page,
}) => {
  const failures = [
    { case: "cases/long", target: "mine", rules: ["expectation", "marker-leak"] },
    { case: "cases/silent", target: "mine", rules: ["expectation"] },
  ];
  const run = await merged(
    stored.map((result) => ({ ...result, target: "mine" })),
    {
      args: ["--baseline", "b.json"],
      files: { "b.json": { version: 1, failures } },
    },
  );
  expect(run.code).toBe(0);
  await open(page, run.cwd);
  await expect(headline(page)).toHaveText("No new failure, and 2 known to fail");
  expect(run.stdout).toContain(await page.getByLabel("What was tested").locator("span").textContent());
  await expect(page.locator(".fail")).toHaveCount(0);
  await page.getByRole("link", { name: "1 partly fixed" }).click();
  await expect(caseNames(page)).toHaveText(["cases/long"]);
});

test("a baseline is shown when all passes, with its warning, and with what is no longer checked", async ({
  page,
}) => {
  const against = (target) => {
    const failures = [{ case: "cases/long", target, rules: ["expectation"] }];
    const all = [resultOf("fine"), resultOf("long", { status: "blocked", findings: [] })];
    return merged(all, {
      targets: [{ label: "reference", args: [] }],
      args: ["--baseline", "b.json"],
      files: { "b.json": { version: 1, failures } },
    });
  };
  const panel = region(page, "Against the baseline");
  await open(page, (await against("other")).cwd);
  await expect(panel.getByRole("alert")).toContainText("b.json knows only the columns other");
  await open(page, (await against("reference")).cwd);
  await panel.getByRole("link", { name: "1 known to fail, and not checked now" }).click();
  await expect(caseNames(page)).toHaveText(["cases/long"]);
  await expect(panel.getByRole("alert")).toHaveCount(0);
});

test("blocked results are in the headline with their reason, and the search finds every reason and finding", async ({
  page,
}) => {
  const blocked = (name) =>
    resultOf(name, {
      target: "mine",
      status: "blocked",
      findings: [],
      reason: `The server's grammar refused "${name}".`,
    });
  await open(
    page,
    (await merged([resultOf("fine", { target: "mine" }), blocked("good"), blocked("long")])).cwd,
  );
  await expect(headline(page)).toHaveText("1 of 3 results passes, and 2 are blocked");
  await expect(region(page, "Not checked")).toContainText(/grammar would not let.*2 results/);
  await page.getByRole("searchbox").fill("refused");
  await expect(caseNames(page)).toHaveText(["cases/good", "cases/long"]);

  const [finding] = resultOf("silent").findings;
  const cause = { ...finding, rule: "call-in-content", message: "A call was left." };
  const effect = {
    ...finding,
    message: "tool_calls[0] is missing",
    caused_by: { case: "cases/silent", rule: cause.rule },
  };
  await open(page, (await merged([resultOf("fine"), resultOf("silent", { findings: [cause, effect] })])).cwd);
  await page.getByRole("searchbox").fill("is missing");
  await expect(caseNames(page)).toHaveText(["cases/silent"]);
});

test("with several engines, the cases are grouped by who fails them", async ({ page }) => {
  const targets = [
    {
      label: "/a/llama-server",
      args: ["--llama-server", "/a/llama-server"],
      engine: { name: "llama.cpp", version: "9749" },
    },
    { label: "/b/ollama", args: ["--ollama", "/b/ollama"], engine: { name: "Ollama", version: "0.24.0" } },
  ];
  const row = (id, ...names) =>
    names.map((name, at) => resultOf(name, { case: id, target: targets[at].label }));
  const rows = [
    row("a", "fine", "long"),
    row("b", "fine", "long"),
    row("c", "long", "fine"),
    row("d", "fine", "fine"),
  ];
  const run = await merged(rows.flat(), { targets });
  expect(run.stdout).toContain("  2 failing only on Ollama 0.24.0\n    a\n    b\n");
  await open(page, run.cwd);
  const figures = region(page, "Where the engines disagree").locator(".figure");
  await expect(figures).toHaveText(["2 failing only on Ollama 0.24.0", "1 failing only on llama.cpp 9749"]);
  await figures.last().click();
  // The page hears of a followed link in a later task than the click, and a key acts on the list that it shows.
  await expect(caseNames(page)).toHaveText(["c"]);
  await page.keyboard.press("j");
  await expect(title(page)).toContainText("c on llama.cpp 9749");
});

test("Back undoes a filter, a search and a key, and Overview shows the whole run", async ({ page }) => {
  await open(page, cwd);
  await page.getByRole("button", { name: "2 pass" }).click();
  await expect(headline(page)).toHaveText("2 of 5 results fail");
  await page.getByRole("searchbox").pressSequentially("good");
  await page.keyboard.press("Enter");
  await page.keyboard.press("j");
  await expect(title(page)).toContainText("cases/good");
  for (const count of [1, 2, 5]) {
    await page.goBack();
    await expect(headline(page)).toBeVisible();
    await expect(caseNames(page)).toHaveCount(count);
  }
  await region(page, "Problems").getByRole("link").first().click();
  await expect(caseNames(page)).toHaveCount(1);
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(caseNames(page)).toHaveCount(5);
});

test("a link to a missing case or target says so", async ({ page }) => {
  await open(page, cwd, { case: "cases/gone" });
  await expect(page.getByRole("alert")).toHaveText("This report has no case cases/gone.");
  await open(page, cwd, { case: "cases/long", on: "nightly" });
  await expect(page.getByRole("alert")).toContainText("no result of cases/long on nightly");
  await page.getByRole("alert").getByRole("link", { name: "reference" }).click();
  await expect(title(page)).toContainText("cases/long on reference");
});

test("keys work after a dropdown, and PageDown scrolls the result", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 500 });
  await open(page, cwd);
  await page.getByLabel("Rule").focus();
  await page.getByLabel("Rule").selectOption("expectation");
  await page.keyboard.press("j");
  await expect(region(page, "Diff")).toBeVisible();
  await page.keyboard.press("PageDown");
  await expect.poll(() => page.locator("main").evaluate((main) => main.scrollTop)).toBeGreaterThan(100);
  await expect(page.getByLabel("Rule")).toHaveValue("expectation");
});

test("typing in a menu fires no shortcut", async ({ page }) => {
  await open(page, cwd);
  await page.getByLabel("Tag").focus();
  // After a pause, a menu takes the next letter for the start of another word. No option starts with these.
  await page.keyboard.type("plt");
  await expect(page).toHaveURL(/#tag=plain$/);
  await page.keyboard.press("Escape");
  await page.keyboard.press("j");
  await expect(title(page)).toContainText("cases/fine");
});

test("Back returns to where the panes were, and a new filter starts at the top", async ({ page }) => {
  const failures = Array.from({ length: 60 }, (_, at) => resultOf("long", { case: `case-${at}` }));
  await page.setViewportSize({ width: 1280, height: 300 });
  await open(page, (await merged(failures)).cwd, { case: "case-0" });
  await expect(region(page, "Diff")).toBeVisible();
  const panes = page.locator(".case-list, main");
  const tops = () => panes.evaluateAll((all) => all.map(({ scrollTop }) => scrollTop));
  await panes.evaluateAll((all) => all.map((pane) => pane.scrollTo(0, 200)));
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(headline(page)).toBeVisible();
  await panes.last().evaluate((main) => main.scrollTo(0, 50));
  await page.getByRole("button", { name: "60 fail" }).click();
  await expect.poll(tops).toEqual([0, 0]);
  await page.goBack();
  await expect.poll(tops).toEqual([200, 50]);
  await page.goBack();
  await expect.poll(tops).toEqual([200, 200]);
});

test("on a phone, a link to more cases brings their list into sight", async ({ page }) => {
  const failures = Array.from({ length: 46 }, (_, at) =>
    resultOf("silent", { case: `case-${at}`, baseline: "new" }),
  );
  await page.setViewportSize({ width: 390, height: 600 });
  await open(page, (await merged(failures)).cwd);
  await expect(caseNames(page).first()).not.toBeInViewport();
  await page.getByRole("link", { name: "and 43 more" }).click();
  await expect(caseNames(page).nth(3)).toBeInViewport();
});

test("merged shards show a pass in full, and warn of different binaries", async ({ page }) => {
  const file = (index) => join(cwd, `${index}.json`);
  for (const index of [1, 2])
    await conform(["--shard", `${index}/2`, "--json", file(index), "--html", "shard.html"], { cwd });
  const run = await conform(["merge", file(1), file(2)]);
  expect(run.stderr).toBe("");
  await open(page, run.cwd, { case: "cases/good" });
  await viewLink(page, "Layers").click();
  await expect(region(page, "Request")).toContainText("Post it.");

  for (const index of [1, 2]) {
    const shard = JSON.parse(readFileSync(file(index), "utf8"));
    shard.targets[0].engine = { name: "llama.cpp", version: `900${index}` };
    writeFileSync(file(index), JSON.stringify(shard));
  }
  expect((await conform(["merge", file(1), file(2)])).stderr).toMatch(
    /joins results of different set-ups: llama.cpp 9001 in \S+1.json, and llama.cpp 9002 in/,
  );
});
