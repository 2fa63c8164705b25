// Times the HTML report in Chromium: with 10,000 results, and with one argument of 5 MB.

import { mkdtempSync, rmSync, statSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium as browsers } from "@playwright/test";
import { Judge } from "../../dist/assert/judge.js";
import { BUNDLED_CASES } from "../../dist/cases/bundled.js";
import { llamaCppTraits } from "../../dist/engines/llama-cpp/traits.js";
import { builtinFormats, parseOutput } from "../../dist/index.js";
import { loadCases } from "../../dist/replay/load-cases.js";
import { htmlReporter } from "../../dist/report/html.js";
import { findInputs } from "../../dist/traffic/input-files.js";
import { chromium } from "../support/needs.js";

const RESULTS = 10_000;
const TARGETS = ["old", "stable", "nightly", "fork"];
/** Of one engine, so that the overview compares each with the one before. */
const COLUMNS = TARGETS.map((label) => ({ label, args: [], engine: { name: "llama.cpp" } }));
const ROUNDS = 5;
const LINE = '    if (a < b && c["d"]) return `e`; // ';

if (chromium.lack) throw new Error(`This benchmark ${chromium.lack}`);
const folder = mkdtempSync(join(tmpdir(), "conform-bench-"));
const judge = new Judge(builtinFormats);
const cases = loadCases(findInputs([BUNDLED_CASES]).cases, builtinFormats).filter(
  ({ output, format }) => output && builtinFormats.formats.some(({ id }) => id === format),
);
const rows = [];

/** A stand-in for a server: the reference parser's reply, streamed. A faulty one drops a space. */
function resultOf(subject, target, faulty, eventSize) {
  const { output: raw, thinkingOpen, request } = subject;
  const tools = request.tools?.map((tool) => tool.function);
  const { reply } = parseOutput(builtinFormats.get(subject.format), raw, { tools, thinkingOpen });
  const [call] = reply.calls;
  if (faulty && call) call.arguments = call.arguments.replace(/(:\s*"[^" ]*) /, "$1");
  if (faulty) reply.content = reply.content.replace(" ", "");
  const text = call?.arguments ?? reply.content;
  const steps = Array.from({ length: Math.ceil(text.length / eventSize) }, (_, index) => {
    const end = Math.min(text.length, (index + 1) * eventSize);
    const data = JSON.stringify({ choices: [{ delta: { content: text.slice(index * eventSize, end) } }] });
    return { ms: 20 * index, data, reasoning: 0, content: call ? 0 : end, calls: call ? [end] : [] };
  });
  const attempts = [
    { mode: "whole", reply, raw },
    { mode: "streamed", reply, raw, steps },
  ];
  return judge.judge(subject, target, {
    author: "script",
    parser: "server",
    engine: llamaCppTraits,
    attempts,
  });
}

function write(name, results) {
  const file = join(folder, `${rows.length}.html`);
  const [started, before] = [performance.now(), process.cpuUsage()];
  const reporter = htmlReporter(file);
  reporter.start(COLUMNS);
  for (const result of results) reporter.add(result);
  reporter.finish();
  const { user, system } = process.cpuUsage(before);
  rows.push([
    name,
    `Write the file (${(statSync(file).size / 1e6).toFixed(1)} MB)`,
    performance.now() - started,
    (user + system) / 1000,
  ]);
  return pathToFileURL(file).href;
}

/** Conversations of 200 turns, in which each request and each prompt holds all the turns before. */
function* agentResults(result) {
  for (let turn = 0, messages = []; turn < 2000; turn++) {
    if (turn % 200 === 0) messages = [];
    const lines = Array.from({ length: 50 }, (_, line) => `${LINE}${Math.sin(turn * 50 + line).toFixed(6)}`);
    messages.push({ role: "user", content: lines.join("\n") });
    const prompt = messages.map(({ content }) => `<user>${content}</user>`).join("");
    yield { ...result, case: `agent#${turn}`, detail: { ...result.detail, request: { messages }, prompt } };
  }
}

/** Runs in the page: from now until `selector` is there and has been painted. */
const untilShown = async ([action, selector]) => {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const started = action ? performance.now() : 0;
  if (action?.key) dispatchEvent(new KeyboardEvent("keydown", { key: action.key }));
  if (action?.search) {
    const input = Object.assign(document.querySelector("[type=search]"), { value: action.search });
    input.dispatchEvent(new Event("input"));
  }
  if (action?.scroll) document.querySelector(".case-list").scrollTop = action.scroll;
  do await frame();
  while (!document.querySelector(selector));
  return performance.now() - started;
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Each round has a new page. The time of its main thread depends less on what else the machine is doing. */
async function measure(browser, name, url, steps) {
  const samples = steps.map(() => ({ wall: [], cpu: [] }));
  for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage({ viewport: { width: 1360, height: 820 } });
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable");
    await page.goto(url, { waitUntil: "commit" });
    let used = 0;
    for (const [index, [, ...step]] of steps.entries()) {
      samples[index].wall.push(await page.evaluate(untilShown, step));

      const { metrics } = await session.send("Performance.getMetrics");
      const total = 1000 * metrics.find((metric) => metric.name === "ThreadTime").value;
      samples[index].cpu.push(total - used);
      used = total;
    }
    await page.close();
  }
  for (const [index, [what]] of steps.entries())
    rows.push([name, what, median(samples[index].wall), median(samples[index].cpu)]);
}

const browser = await browsers.launch({ executablePath: chromium.path });
try {
  const base = cases.map((subject) => [false, true].map((faulty) => resultOf(subject, "", faulty, 4)));
  const many = Array.from({ length: RESULTS }, (_, index) => {
    const row = Math.floor(index / TARGETS.length);
    const result = base[row % base.length][Number(index % 7 === 0)];
    const id = `${result.case}-${row}`;
    const findings = result.findings.map((each) => ({
      ...each,
      caused_by: each.caused_by && { ...each.caused_by, case: id },
    }));
    return { ...result, case: id, target: TARGETS[index % TARGETS.length], findings };
  });
  await measure(browser, "10,000 results", write("10,000 results", many), [
    ["Open the overview", null, ".heat"],
    ["Open a result", { key: "j" }, ".raw"],
    ["Scroll to row 2,000", { scroll: 2000 * 50 }, '[aria-rowindex="2002"]'],
    ["Search", { search: "hermes unicode" }, ".shown .link"],
  ]);

  const agent = "2,000 turns, 1 GB of requests and prompts";
  await measure(browser, agent, `${write(agent, agentResults(base[0][0]))}#case=agent%23199`, [
    ["Open turn 200", null, ".raw"],
    ["Open its layers", { key: "3" }, ".prompt mark"],
  ]);

  const text = Array.from({ length: 5e6 / (LINE.length + 8) }, (_, line) => `${LINE}${1e6 + line}\n`).join(
    "",
  );
  const large = {
    ...cases.find(({ id }) => id === "hermes/indented-code"),
    output: `<tool_call>\n${JSON.stringify({ name: "write_file", arguments: { path: "a", text } })}\n</tool_call>`,
    thinkingOpen: false,
    expect: undefined,
  };
  await measure(browser, "5 MB argument", write("5 MB argument", [resultOf(large, "new", true, 256)]), [
    ["Open the span map", null, ".raw .lost"],
    ["Open the diff", { key: "2" }, ".diff del"],
    ["Open the stream (21,000 events)", { key: "4" }, ".events"],
    ["Step to the next event", { key: "." }, ".events"],
  ]);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
console.log("| Report | Step | Elapsed, ms | CPU, ms |\n|---|---|--:|--:|");
for (const [index, [name, what, ...times]] of rows.entries())
  console.log(
    `| ${name === rows[index - 1]?.[0] ? "" : name} | ${what} | ${times.map(Math.round).join(" | ")} |`,
  );
console.log(`\nLoad average: ${loadavg()[0].toFixed(1)}`);
