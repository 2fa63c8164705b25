// The page of `conform doctor`, after a search on a real build.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { REFUSES_LATE_SYSTEM, runDoctor, templateWith } from "../doctor/support.js";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, inRepo, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { NOTE_REQUEST } from "../support/traffic.js";
import { copied, expectAccessible, needing, region, startViewer, test } from "./pages.js";

needing(build(9222));
test.afterAll(cleanUp);

const MARKUP = "</script><img src=x onerror=alert(1)>";
const TEMPLATE = templateWith(
  `{%- if 'heron' in (message.content or '') -%}{{- raise_exception('No birds. ${MARKUP}') -}}{%- endif -%}`,
  REFUSES_LATE_SYSTEM,
);
const TARGET = ["--template", "own.jinja", "--llama-server", `mine=${build(9222).path}`];

const caseWith = (role, content) =>
  noteCase("hi", { request: { ...NOTE_REQUEST, messages: [...NOTE_REQUEST.messages, { role, content }] } });

let run;
test.beforeAll(async () => {
  const files = {
    "own.jinja": TEMPLATE,
    "cases/fine.json": noteCase("hi"),
    "cases/late.json": caseWith("system", "Be brief."),
    "cases/stuck.json": caseWith("system", "Mind the heron."),
  };
  run = await runDoctor(["cases", ...TARGET], { files });
});

const checkOf = (subject) => run.diagnosis.checks.find((check) => check.subject === subject);

test("the page has the cure to copy, the set-up, the verdicts, the template's diff and what was tried", async ({
  page,
}) => {
  expect(run.stdout).toMatch(/^Report: reports\/doctor.html$/m);
  await page.goto(pathToFileURL(join(run.cwd, "reports/doctor.html")).href);
  await expect(page.getByRole("heading", { level: 2 })).toContainText(
    "1 is broken, 1 is fixable and 1 works",
  );
  await expect(page.locator("time")).toHaveAttribute("datetime", run.diagnosis.checked_at);
  await expect(region(page, "What was checked").locator("dd")).toHaveText([
    "cases/fine, cases/late, cases/stuck",
    /^mine: llama.cpp .*commit \w+/,
    "None was named.",
    `From own.jinja, SHA-256 ${createHash("sha256").update(TEMPLATE).digest("hex").slice(0, 12)}`,
    /^A scripted model/,
  ]);
  const verdicts = page.getByRole("navigation", { name: "Verdicts" }).getByRole("link");
  await expect(verdicts).toHaveText([/broken.*stuck/, /fixable.*late/, /works.*fine/]);

  const { fix } = run.diagnosis;
  const cure = region(page, "The cure");
  await expect(page.getByRole("region").first()).toHaveAccessibleName("The cure");
  await expect(region(page, "cases/late")).toContainText("Only the first message may instruct.");
  expect(await copied(page, "Copy the cure")).toBe(fix.command);
  const added = (await cure.locator("ins").allTextContents()).map((line) => `${line.slice(1)}\n`);
  expect(added.join("") + TEMPLATE).toBe(readFileSync(fix.template, "utf8"));
  await expect(cure.locator("del")).toHaveCount(0);

  const { tried, report_commands } = checkOf("cases/stuck");
  const broken = region(page, "cases/stuck");
  await expect(broken).toContainText(`No birds. ${MARKUP}`);
  expect(tried).not.toEqual([]);
  await expect(broken.getByRole("listitem")).toContainText(tried);
  expect(await copied(page, "Copy step 1 of the report")).toBe(report_commands[0]);
  await expect(region(page, "cases/fine").getByRole("button")).toHaveCount(0);
  await expect(region(page, "Limits of this check")).toContainText("with a scripted model");

  await expectAccessible(page);
  await verdicts.last().click();
  await expect(region(page, "cases/fine")).toBeInViewport();
});

test("conform view opens the page, and --html replaces no input", async ({ page }) => {
  const { cwd } = run;
  expect(readdirSync(join(cwd, "reports"))).toEqual([".gitignore", "doctor.html"]);
  await page.goto((await startViewer(cwd)).url);
  await expect(page).toHaveTitle("conform doctor");
  const refused = await conform(["doctor", "cases", ...TARGET, "--html", "own.jinja"], { cwd });
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("own.jinja is an input")]);
});

test("conform view opens a diagnosis, also one that names no set-up, and refuses a damaged one", async ({
  page,
}) => {
  const cwd = scratch({
    "d.json": run.diagnosis,
    "bad.json": { ...run.diagnosis, checks: [{ subject: "pi" }] },
  });
  await page.goto((await startViewer(cwd, "d.json")).url);
  await expect(region(page, "The cure")).toContainText(run.diagnosis.fix.command);
  await page.goto((await startViewer(cwd, inRepo("test/samples/diagnosis-v1.json"))).url);
  await expect(region(page, "pi")).toContainText("conform record --config");
  await expect(region(page, "What was checked")).toContainText("does not say");
  const refused = await conform(["view", "bad.json"], { cwd });
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringMatching(/bad.json.*verdict/)]);
});

test("a run that cannot finish leaves none of the older verdicts", async ({ page }) => {
  const cwd = scratch({
    "own.jinja": TEMPLATE,
    "doctor.html": readFileSync(join(run.cwd, "reports/doctor.html")),
  });
  const args = [
    "doctor",
    "--client",
    "pi",
    "--template",
    "own.jinja",
    "--llama-server",
    "./gone",
    "--html",
    "doctor.html",
  ];
  expect((await conform(args, { cwd })).code).toBe(2);
  await page.goto(pathToFileURL(join(cwd, "doctor.html")).href);
  await expect(page.getByRole("heading", { level: 2 })).toHaveText("The last run could not finish");
  await expect(page.getByRole("alert")).toContainText("./gone");
  await expect(page.getByText("works")).toHaveCount(0);
});
