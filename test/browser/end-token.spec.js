// Two known faults of build 9222, which leaves the end token in the reply or fails on it.
import { expect } from "@playwright/test";
import { cleanUp, conform } from "../support/cli.js";
import { build, templates } from "../support/needs.js";
import { caseNames, needing, open, region, test, viewLink } from "./pages.js";

needing(build(9222), templates);
let cwd;
test.beforeAll(async () => {
  const target = ["--llama-server", `new=${build(9222).path}`, "--templates", templates.path];
  ({ cwd } = await conform(["--bundled", "--grep", "faults/end-token", "--cuts", "0", ...target]));
});
test.afterAll(cleanUp);

const outcomes = (page) => page.getByRole("list", { name: "What became of it" });

test("an end token in the answer is one token added", async ({ page }) => {
  await open(page, cwd, { case: "faults/end-token-in-answer" });
  await expect(outcomes(page)).toHaveText("added The token “<｜end▁of▁sentence｜>” added to content");
});

test("a stream that has the whole call and then fails shows the error, and is one problem with the whole reply's", async ({
  page,
}) => {
  await open(page, cwd);
  const problem = region(page, "Problems").getByRole("link", { name: /Failed to parse/ });
  await expect(problem).toHaveText([/^server-error, stream-error server… Failed to parse input.*1 result$/]);
  await problem.click();
  await expect(caseNames(page)).toHaveText(["faults/end-token-fails-call"]);
  await page.getByLabel("Attempt").selectOption("streamed");
  await expect(outcomes(page)).toHaveText(
    /^\s*The reply ended in an error: Failed to parse input at pos \d+: \S+$/,
  );
  await viewLink(page, "Diff").click();
  await expect(region(page, "Diff").locator(".verdict.pass")).toHaveCount(0);
});
