// The report of traffic that was recorded in front of a real build, and `conform view`.
import { expect } from "@playwright/test";
import { cleanUp, conform } from "../support/cli.js";
import { mockServer, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import {
  caseNames,
  copiedArgs,
  expectAccessible,
  needing,
  open,
  region,
  startViewer,
  test,
  viewLink,
} from "./pages.js";
import { BUILDS, recordConversation, recordingSession } from "./real-runs.js";

needing(BUILDS[1]);
let cwd;
test.beforeAll(async () => {
  cwd = await recordConversation();
});
test.afterAll(cleanUp);

const choose = (page, number) =>
  page.getByRole("link", { name: new RegExp(`#${number} on recorded`) }).click();

test("a call in unclosed thinking shows as moved, and can be promoted", async ({ page }) => {
  await open(page, cwd);
  await choose(page, 3);
  await expect(page.getByRole("list", { name: "What became of it" })).toHaveText(
    "moved The call to post_note landed in reasoning_content",
  );
  expect((await region(page, "Raw output").locator(".moved").allTextContents()).join("").trim()).toBe(
    noteCall("eggs"),
  );
  const promoted = await conform(await copiedArgs(page, "Copy the promote command"), {
    cwd,
  });
  expect(promoted.stdout.match(/^Wrote /gm)).toHaveLength(1);
  await viewLink(page, "Stream").click();
  await expect(region(page, "Message so far").locator("ins")).toContainText("<tool_call>");
});

test("the conversation joins each call to its result, and marks the first fault", async ({ page }) => {
  await open(page, cwd);
  await choose(page, 1);
  await viewLink(page, "Conversation").click();
  const turns = region(page, "Conversation").getByRole("listitem");
  await expect(turns).toHaveText([
    /Turn 1.*Post the shopping list.*"milk"\}Result:Posted as note 1/s,
    /Turn 2.*"bread"\}Result:Posted as note 2/s,
    /Turn 3.*first fault.*call-in-reasoning/s,
  ]);
  await expectAccessible(page);
  await page.getByRole("link", { name: "turn 3", exact: true }).click();
  await expect(turns.last()).toHaveAttribute("aria-current", "step");
});

test("a template's fault opens on the layers, with the tool that did not land", async ({ page }) => {
  await open(page, cwd);
  await choose(page, 4);
  await expect(region(page, "Prompt").getByRole("heading")).toContainText("blamed");
  await expect(region(page, "Request").getByRole("listitem")).toHaveText([
    /post_note\s*in the prompt/,
    /list_alarms\s*not in the prompt/,
    /Which alarms/,
  ]);
  await expectAccessible(page);
});

test("conform view shows exchanges as they are recorded", async ({ page }) => {
  const { recorder, say } = await recordingSession();
  const { viewer, url } = await startViewer(recorder.cwd);
  await page.goto(url);
  await expect(page.getByText("Waiting for the first exchange")).toBeVisible();
  for (const [index, text] of ["first", "second"].entries()) {
    await say(NOTE_REQUEST, `Done.\n</think>\n${noteCall(text)}`, true);
    await expect(caseNames(page)).toHaveCount(index + 1);
    await choose(page, index + 1);
    await expect(region(page, "Raw output")).toContainText(text);
  }
  await expect(caseNames(page)).toHaveText([/#2$/, /#1$/]);
  expect(await viewer.stop()).toMatchObject({ code: 0, stderr: "" });
  await expect(page.getByText("conform view has stopped")).toBeVisible();
});

test("what an adapter and the repair changed is shown, with both sides", async ({ page }) => {
  const { recorder, say } = await recordingSession("--adapt", "merge-system", "--repair");
  const messages = [
    { role: "user", content: "Hello." },
    { role: "system", content: "Be brief." },
    ...NOTE_REQUEST.messages,
  ];
  await say({ ...NOTE_REQUEST, messages }, `Done.\n</think>\n${noteCall("  two")}`);
  await recorder.stop();
  await conform(["recordings"], { cwd: recorder.cwd });
  await open(page, recorder.cwd);
  const changes = region(page, "Changes by the proxy");
  await expect(changes).toContainText(/merge-system.*repair/);
  await expect(page.getByText("gave the client 1 call")).toHaveCount(1);
  await expect(region(page, "Reply")).toContainText("The server answered");
  await changes.getByText("Before and after").click();
  await expect(region(page, "Changes to the request").locator("del")).toContainText(["system"]);
  const text = region(page, "Changes to the reply").locator('[data-path="tool_calls[0].arguments.text"]');
  expect(await text.getByRole("cell").allTextContents()).toEqual([" two", "  two"]);
  const colourOf = (mark, name) =>
    mark.evaluate((element, name) => getComputedStyle(element).getPropertyValue(name), name);
  expect(await colourOf(text.locator("ins"), "--tone")).toBe(await colourOf(text, "--pass"));
  await expectAccessible(page);
});

test("another web page cannot read what conform view shows", async ({ browser }) => {
  const { url } = await startViewer(cwd, "recordings");
  const other = await mockServer((_, response) =>
    response.setHeader("content-type", "text/html").end("<p>other"),
  );
  const page = await browser.newPage();
  const read = (path) =>
    page.evaluate(
      (address) =>
        fetch(address).then(
          ({ ok }) => ok,
          () => "refused",
        ),
      url + path,
    );
  await page.goto(url);
  expect(await read("blocks/0")).toBe(true);
  await page.goto(other.url);
  for (const path of ["", "entries", "blocks/0"]) expect(await read(path)).toBe("refused");
  await page.close();
});
