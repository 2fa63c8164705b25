// Streams and conversations from files of traffic, and `conform view` on a folder that grows. These need no server.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { appendAttached } from "../../dist/traffic/recording/attached.js";
import { toolsNamed } from "../corpus/tools.js";
import { cleanUp, conform, inRepo, results, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { completion, event } from "../support/traffic.js";
import {
  caseNames,
  copiedArgs,
  expectAccessible,
  needing,
  open,
  region,
  startViewer,
  test,
  title,
  viewLink,
} from "./pages.js";

needing();
test.afterAll(cleanUp);

const DEMO = readFileSync(inRepo("examples/demo.jsonl"), "utf8").split(/(?<=\n)/);
const linesBefore = (number) =>
  DEMO.findIndex((line) => line.startsWith(`{"type":"exchange","number":${number},`));

const request = { tools: toolsNamed(["post_note"]) };
const judged = async (...exchanges) =>
  (await conform(["t.har"], { cwd: scratch({ "t.har": har(...exchanges) }) })).cwd;

/** A stream of one call, with an event for each part. A string is a part of the arguments. */
function callStream(...parts) {
  const events = parts.map((part, at) => {
    const fields = typeof part === "string" ? { arguments: part } : part;
    return event({
      tool_calls: [{ index: 0, ...(at === 0 && { id: "a", type: "function" }), function: fields }],
    });
  });
  return {
    request: { ...request, stream: true },
    reply: `${events.join("")}${event({}, "tool_calls")}data: [DONE]\n\n`,
  };
}

test("a stream opens at the event with the fault, and shows only what had arrived", async ({ page }) => {
  const name = { name: "post_note" };
  const afterError = [
    "data: {}\n\n",
    event({ content: "one" }),
    'data: {"broken\n\n',
    event({ content: "two" }),
    event({}, "stop"),
  ];
  const cwd = await judged(
    callStream(name, '{"text":', '"a"', "}", "}", " "),
    callStream(name, '{"text":', " ", "42", "}"),
    callStream(name, '{"text":', '"a', "b"),
    callStream({ name: "post" }, { name: "_note" }, { name: "_v2" }, '{"text":"a"}'),
    { request: { stream: true }, reply: afterError.join("") },
    callStream('{"text":', "1}", name),
  );
  const status = region(page, "Stream").getByRole("status");
  for (const [index, place] of ["5 of 8", "4 of 7", "5 of 6", "3 of 6", "3 of 5"].entries()) {
    await open(page, cwd, { case: `t.har#${index + 1}`, view: "stream" });
    await expect(status).toContainText(`Event ${place}`);
  }
  await expect(region(page, "Events").getByRole("listitem").last()).toContainText("after the error");
  const soFar = region(page, "Message so far").locator("pre");
  await open(page, cwd, { case: "t.har#4", view: "stream", step: 2 });
  await expect(soFar).toHaveText(["post_note"]);
  await expect(soFar.locator("ins")).toHaveText("_note");
  await open(page, cwd, { case: "t.har#6", view: "stream", step: 2 });
  await expect(soFar).toHaveText(['{"text":1}']);
});

test("calls with one id, or with none, each get their own result, in full", async ({ page }) => {
  const long = `${"a long result ".repeat(300)}END`;
  const exchanges = ["call_0", ""].flatMap((id) => {
    const asked = { role: "user", content: `Post both, as "${id}".` };
    const tool_calls = ["milk", "eggs"].map((text) => ({
      id,
      type: "function",
      function: { name: "post_note", arguments: JSON.stringify({ text }) },
    }));
    const answers = ["Milk is posted", long].map((content) => ({ role: "tool", tool_call_id: id, content }));
    return [
      { request, messages: [asked], reply: completion({ tool_calls }, "tool_calls") },
      {
        request,
        messages: [asked, { role: "assistant", tool_calls }, ...answers],
        reply: completion({ content: "Done." }),
      },
    ];
  });
  const cwd = await judged(...exchanges);
  for (const number of [1, 3]) {
    await open(page, cwd, { case: `t.har#${number}`, view: "conversation" });
    await expect(page.locator(".answer pre")).toHaveText(["Milk is posted", /^a long result/]);
    await page.getByRole("button", { name: "Show the rest" }).click();
    await expect(page.locator(".answer pre").last()).toHaveText(long);
  }
});

test("the chart marks a loop", async ({ page }) => {
  const messages = [{ role: "user", content: "Go." }];
  const exchanges = Array.from({ length: 7 }, (_, turn) => {
    const tool_calls = [
      { id: `c${turn}`, type: "function", function: { name: "list_alarms", arguments: "{}" } },
    ];
    const exchange = { messages: [...messages], reply: completion({ tool_calls }, "tool_calls") };
    messages.push(
      { role: "assistant", tool_calls },
      { role: "tool", tool_call_id: `c${turn}`, content: "None." },
    );
    return exchange;
  });
  await open(page, await judged(...exchanges), {});
  await expect(page.getByRole("link", { name: /^Turn 1:/ })).toHaveAccessibleName("Turn 1: pass");
  await expect(page.getByRole("link", { name: /^Turn 7:/ })).toHaveAccessibleName("Turn 7: fail, loop");
});

test("a long conversation hides nothing without a note, and opens on the chosen turn", async ({ page }) => {
  const messages = Array.from({ length: 10 }, (_, at) => ({ role: "user", content: `Part ${at}.` }));
  const exchanges = Array.from({ length: 155 }, (_, turn) => {
    const content = `Answer ${turn}.`;
    const prompt_tokens = 100 * (turn + 1);
    const cached_tokens = turn === 2 ? 0 : prompt_tokens - 100;
    const usage = { prompt_tokens, completion_tokens: 1, prompt_tokens_details: { cached_tokens } };
    const exchange = {
      messages: [...messages],
      reply: JSON.stringify({ ...JSON.parse(completion({ content })), usage }),
    };
    messages.push({ role: "assistant", content }, { role: "user", content: `Question ${turn}.` });
    return exchange;
  });
  await open(page, await judged(...exchanges), { case: "t.har#3", view: "conversation" });
  const chosen = page.locator("[aria-current=step]");
  await expect(chosen).toBeInViewport({ ratio: 0.99 });
  await expect(chosen).toContainText("Nothing came from the cache");
  await expect(page.getByRole("link", { name: /nothing came from the cache/ })).toHaveCount(1);
  await expect(page.getByText("Longest prompt: 15,500 tokens")).toBeVisible();
  await page.getByRole("button", { name: "Show more (2 left)" }).click();
  await expect(region(page, "Conversation").getByText("Part 9.")).toBeVisible();
  await page.getByRole("link", { name: "Not drawn: 3 later exchanges" }).click();
  await expect(chosen).toContainText("Turn 153");
});

test("the demo explains a fault, and its chart leads to the change that lost the cache", async ({ page }) => {
  await page.goto((await startViewer(scratch(), "--demo")).url);
  await expect(page.getByText("This is a demo.")).toBeVisible();
  await expect(region(page, "Span map")).toContainText("The call to edit_file landed in reasoning_content");
  await viewLink(page, "Conversation").click();
  await expect(page.getByText("Context size: 4,096 tokens")).toBeVisible();
  const lost = page.getByRole("link", { name: /lost the cache/ });
  await expect(lost).toHaveAccessibleName(/^Turn 4: .* of 4,096 tokens, \d+ cached, [\d,]+ reprocessed/);
  const heightOf = async (part) => (await lost.locator(`[data-part=${part}]`).boundingBox()).height;
  expect(await heightOf("reprocessed")).toBeGreaterThan(10 * (await heightOf("cached")));
  await lost.click();
  const change = region(page, "Where the prompt changed");
  await expect(change.locator("del, ins")).toHaveText(["1", "2"]);
  await expect(change).toBeInViewport({ ratio: 0.99 });
  await expect(change).toContainText("You may call these tools");
  await expectAccessible(page);
});

test("a new exchange leaves the conversation where it was and as it was, in any number of tabs", async ({
  page,
}) => {
  const cwd = scratch();
  const { viewer, url } = await startViewer(cwd, "recordings");
  await viewer.waitFor(/no folder recordings yet/);
  for (let count = 0; count < 6; count++) await (await page.context().newPage()).goto(url);
  await page.bringToFront();
  await page.setViewportSize({ width: 1280, height: 500 });
  await page.goto(`${url}#case=r%234&view=conversation`);
  await expect(page.getByRole("alert")).toHaveText("This report has no case r#4 yet.");
  mkdirSync(join(cwd, "recordings"));
  const file = join(cwd, "recordings/r.jsonl");
  writeFileSync(file, DEMO.slice(0, linesBefore(5)).join(""));
  const turns = region(page, "Conversation").getByRole("listitem");
  await expect(turns).toHaveCount(3);
  // This part loads later, and scrolls when it does.
  await expect(region(page, "Where the prompt changed")).toBeVisible();
  await page.getByText("Evidence").click();
  const read = await turns.nth(2).elementHandle();
  await read.scrollIntoViewIfNeeded();
  const { y } = await read.boundingBox();
  appendFileSync(file, DEMO.slice(linesBefore(5)).join(""));
  await expect(turns).toHaveCount(4);
  expect((await read.boundingBox()).y).toBe(y);
  await expect(region(page, "Findings").locator("details[open]")).toHaveCount(1);
});

test("conform view shows raw output once it is attached, and its commands keep its flags", async ({
  page,
}) => {
  const records = DEMO.map((line) => JSON.parse(line));
  const { raw } = records.at(-1);
  const cwd = scratch({
    "r.jsonl": records.map((record) => `${JSON.stringify({ ...record, raw: undefined })}\n`).join(""),
    "my.yaml": "rules:\n  cache-lost: off\n",
    "mine.js": readFileSync(inRepo("examples/rubra.js")),
    "package.json": { type: "module" },
  });
  const flags = ["--rule", "empty-reply=off", "--config", "my.yaml", "--formats", "mine.js"];
  await page.goto(`${(await startViewer(cwd, "r.jsonl", ...flags)).url}#case=r%235&view=map`);
  await expect(region(page, "Raw output")).toContainText("not known");
  appendAttached(join(cwd, "r.jsonl"), 5, { raw });
  await expect(region(page, "Raw output")).toContainText("<function=edit_file>");
  await expect(caseNames(page)).toHaveCount(5);
  await expect(title(page)).toContainText("r#5");
  for (const name of ["rerun", "promote", "export"])
    expect((await copiedArgs(page, `Copy the ${name} command`)).slice(-flags.length)).toEqual(flags);
  const rerun = await results(await copiedArgs(page, "Copy the rerun command"), { cwd });
  expect(rerun.results.map((result) => result.case)).toEqual(["r#5"]);
});
