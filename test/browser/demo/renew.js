// Writes examples/demo.jsonl, which `conform view --demo` shows, and docs/report.png, which is a picture of it:
//   npm run build && npx playwright test --config test/browser/demo
import { readFileSync, writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { RecordingWriter, storable } from "../../../dist/traffic/recording/writer.js";
import { CUE_RANGE } from "../../../src/puppet/vocabulary.ts";
import { cleanUp, conform, inRepo, scratch, startRecorder } from "../../support/cli.js";
import { build } from "../../support/needs.js";
import { scriptedModel } from "../../support/scripted-model.js";
import { chat, exchangesIn } from "../../support/traffic.js";
import { open, region, test } from "../pages.js";

test.afterAll(cleanUp);

const DEMO = inRepo("examples/demo.jsonl");

const tool = (name, description, ...parameters) => ({
  type: "function",
  function: {
    name,
    description,
    parameters: {
      type: "object",
      properties: Object.fromEntries(parameters.map((key) => [key, { type: "string" }])),
      required: parameters,
    },
  },
});
const tools = [
  tool("run", "Runs a shell command.", "command"),
  tool("read_file", "Reads a file.", "path"),
  tool("edit_file", "Replaces a text in a file.", "path", "old", "new"),
];

function call(name, values) {
  const parameters = Object.entries(values).map(
    ([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`,
  );
  return `<tool_call>\n<function=${name}>\n${parameters.join("")}</function>\n</tool_call>`;
}

/** The agent's clock, what the model writes, and what the tool answers. The clock costs the fourth turn its cache. */
const TURNS = [
  [
    "09:41",
    `I should see the failure first.\n</think>\n\n${call("run", { command: "npm test" })}`,
    "FAIL basket.test.js: expected 7.5, got 2.5",
  ],
  [
    "09:41",
    `The test will show the input.\n</think>\n\n${call("read_file", { path: "basket.test.js" })}`,
    "expect(total([{ price: 2.5, count: 3 }])).toBe(7.5);",
  ],
  [
    "09:41",
    `Three items at 2.5. Where is total?\n</think>\n\n${call("run", { command: "grep -l total *.js" })}`,
    "basket.js\nbasket.test.js",
  ],
  [
    "09:42",
    `It is in basket.js.\n</think>\n\n${call("read_file", { path: "basket.js" })}`,
    "export const total = (items) =>\n  items.reduce((sum, item) => sum + item.price, 0);",
  ],
  [
    "09:42",
    `The sum ignores each item's count, so I will multiply by it.\n${call("edit_file", { path: "basket.js", old: "sum + item.price", new: "sum + item.price * item.count" })}`,
  ],
];

/** The cues are the model's script, which no reader could print. The model's path is of this machine. */
function withoutCues(exchanges) {
  const writer = new RecordingWriter(scratch(), "http://127.0.0.1:8080", 1);
  for (const exchange of exchanges) {
    const { number, request, prompt, server } = exchange;
    const body = Buffer.from(request.body.toString().replace(CUE_RANGE, ""));
    writer.exchange(number, { ...exchange, request: { ...request, body } });
    const props = { ...server.props, model_path: "scripted.gguf" };
    writer.evidence(
      number,
      storable({ ...exchange, prompt: prompt.replace(CUE_RANGE, ""), server: { ...server, props } }),
    );
  }
  writer.close();
  return readFileSync(writer.path, "utf8");
}

test("the demo is recorded", async () => {
  const model = scriptedModel({
    template: readFileSync(inRepo("test/browser/demo/demo.jinja"), "utf8"),
    lag: 320,
  });
  const recorder = await startRecorder([
    "--",
    ...model.command(build(9222), "-np", "1", "-c", "4096", "--alias", "scripted"),
  ]);
  const history = [{ role: "user", content: "The basket test fails. Please fix it." }];
  for (const [index, [time, output, result]] of TURNS.entries()) {
    const system = { role: "system", content: `You are a coding agent. The time is ${time}.` };
    // Earlier messages keep their cues, so that the prompt continues. Only the last one's count.
    const plain = JSON.parse(JSON.stringify([system, ...history]).replace(CUE_RANGE, ""));
    const cued = await model.cue(recorder.url, { messages: plain, tools }, output);
    history[history.length - 1] = cued.messages.at(-1);
    const reply = await (
      await chat(recorder.url, {
        ...cued,
        messages: [system, ...history],
        stream: !result,
        ...(!result && { stream_options: { include_usage: true } }),
      })
    ).text();
    await recorder.waitFor(new RegExp(`^#${index + 1} `, "m"));
    if (!result) break;
    const { message } = JSON.parse(reply).choices[0];
    history.push(message, { role: "tool", tool_call_id: message.tool_calls[0].id, content: result });
  }
  await recorder.stop();
  const recording = withoutCues(await exchangesIn(recorder.folder));
  expect(recording.match(/.{0,40}(?:conform-test-|\/bin\/)/g)).toBeNull();
  writeFileSync(DEMO, recording);
});

test("its picture is taken", async ({ page }) => {
  const { cwd } = await conform(["demo.jsonl"], { cwd: scratch({ "demo.jsonl": readFileSync(DEMO) }) });
  await page.setViewportSize({ width: 1280, height: 900 });
  await open(page, cwd);
  await expect(region(page, "Span map").locator(".ribbons span")).toHaveText("moved");
  await page.screenshot({ path: inRepo("docs/report.png") });
});
