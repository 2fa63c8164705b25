// Opens reports in the browser, and watches for what no report may do.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { wordsOfCommand } from "../../dist/util/text.js";
import { start } from "../support/cli.js";
import { chromium, lacking } from "../support/needs.js";

/** Every test fails on a request to elsewhere, an error in the page or a dialog. */
export const test = base.extend({
  page: async ({ page }, use) => {
    const troubles = [];
    page.on("request", (request) => {
      const home = page.url().startsWith("http") ? new URL(page.url()).origin : undefined;
      if (!request.isNavigationRequest() && new URL(request.url()).origin !== home)
        troubles.push(request.url());
    });
    page.on("pageerror", (error) => troubles.push(error));
    page.on("dialog", (dialog) => troubles.push(dialog.message()) && dialog.dismiss());
    await use(page);
    expect(troubles).toEqual([]);
  },
});

/** Skips the file's tests, with the reason, where the browser or one of `needs` is missing. */
export function needing(...needs) {
  const lack = lacking(chromium, ...needs);
  test.skip(Boolean(lack), lack);
  if (lack) process.stderr.write(`Skipped tests of the report: each ${lack}\n`);
}

/** Loads the page anew. If only the hash changed, the view before could still answer what a test asks next. */
export async function open(page, cwd, state) {
  const hash = state ? `#${new URLSearchParams(state)}` : "";
  await page.goto("about:blank");
  await page.goto(pathToFileURL(join(cwd, "reports/index.html")).href + hash);
}

export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const caseNames = (page) => page.getByRole("navigation", { name: "Cases" }).locator(".case-name");
export const headline = (page) => region(page, "Overview").getByRole("heading", { level: 2 });
export const title = (page) => page.getByRole("article").getByRole("heading", { level: 2 });
export const viewLink = (page, name) =>
  page.getByRole("navigation", { name: "Views" }).getByRole("link", { name });

/** Checks the view in a wide light window and in a narrow dark one. */
export async function expectAccessible(page) {
  for (const [width, colorScheme] of [
    [390, "dark"],
    [1280, "light"],
  ]) {
    await page.setViewportSize({ width, height: 900 });
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    expect(
      violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      ),
    ).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  }
}

export async function copied(page, name) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const button = page.getByRole("button", { name });
  await button.click();
  await expect(button).toContainText("Copied");
  return page.evaluate(() => navigator.clipboard.readText());
}

export async function startViewer(cwd, ...args) {
  const viewer = start(["view", ...args], { cwd });
  const [url] = await viewer.waitFor(/http:\S+/);
  return { viewer, url };
}

/** The arguments of a command that a button copies. It starts conform in the way in which that was started. */
export async function copiedArgs(page, name) {
  const words = wordsOfCommand(await copied(page, name));
  return words.slice(words[0] === "node" ? 2 : 1);
}
