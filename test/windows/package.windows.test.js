// The built package on Windows' Node. Its llama-server.exe relays to a real build of this system.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { freePort } from "../../src/engines/server-process.ts";
import { writeCommand } from "../../src/util/shells/write.ts";
import { REFUSES_LATE_SYSTEM } from "../doctor/support.js";
import { noteCase } from "../support/cases.js";
import { cleanUp, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { scriptedModel, TEST_TEMPLATE } from "../support/scripted-model.js";
import { chat, exchangesIn, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { startRelay } from "./relay.js";
import { CONFORM, inWine, startInWine, TOOLS, toWindows, typeInCmd } from "./wine.js";

afterAll(cleanUp);

const SERVER = `${TOOLS}\\llama-server.exe`;
const PATIENCE = { timeout: 300_000 };
const LATE_SYSTEM = {
  ...NOTE_REQUEST,
  messages: [...NOTE_REQUEST.messages, { role: "system", content: "Mind the heron." }],
};
const CASE_FILES = { "case.json": noteCase("hi"), "own.jinja": TEST_TEMPLATE };
const REPLAY = [...CONFORM, "case.json", "--template", "own.jinja", "--llama-server", SERVER];

let relay;
beforeAll(async () => {
  relay = await startRelay(build(9222).path);
});

const printed = (run, pattern) => expect.poll(run.read, PATIENCE).toMatch(pattern);
const noServerLeft = () => expect.poll(() => relay.running.size).toBe(0);
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

const isReady = (url) =>
  fetch(`${url}/health`).then(
    ({ ok }) => ok,
    () => false,
  );

it("makes the default run, and serves its report", async () => {
  const { output, cwd } = await inWine([...CONFORM, "--json", "results.json"]);
  expect(readJson(cwd, "results.json").results.length, output).toBeGreaterThan(0);

  const view = startInWine([...CONFORM, "view", "results.json", "--port", "0", "--no-open"], { cwd });
  await printed(view, /http:\/\/\S+/);
  const page = await (await fetch(/http:\/\/\S*[^\s.]/.exec(view.read())[0])).text();
  expect(page).toContain('"shell":"cmd"');
  await view.stop();
});

it("replays a case, and leaves neither a server nor a temporary file", async () => {
  const [cwd, temporary] = [scratch(CASE_FILES), scratch()];
  const line = writeCommand("cmd", {
    variables: [{ name: "TEMP", value: toWindows(temporary) }],
    words: [...REPLAY, "--json", "results.json"],
  });
  const { output } = await typeInCmd([line], { cwd, env: relay.env }).ended;
  expect(output).not.toContain("warning");
  expect(readJson(cwd, "results.json").results, output).toMatchObject([{ status: "pass" }]);
  expect(readdirSync(temporary)).toEqual([]);
  await noServerLeft();
});

it("ends, and says so, when taskkill fails", async () => {
  const env = { ...relay.env, TASKKILL_FAILS: "1" };
  const { code, output } = await inWine(REPLAY, { cwd: scratch(CASE_FILES), env });
  expect([code, output]).toEqual([0, expect.stringContaining("taskkill failed")]);
  await noServerLeft();
});

it("records a server that it starts, and ends it on Ctrl-C", async () => {
  const model = scriptedModel();
  const server = [SERVER, "-m", toWindows(model.path), "--jinja", "-t", "1"];
  const run = startInWine([...CONFORM, "record", "--port", "0", "--", ...server], { env: relay.env });
  await printed(run, /Ctrl-C/);
  const [, url] = /client at (\S+)\/v1/.exec(run.read());
  const reply = await (await chat(url, await model.cue(url, NOTE_REQUEST, noteCall("hi")))).json();
  expect(reply.choices[0].message.tool_calls).toHaveLength(1);
  expect((await run.stop()).output).toContain("Next: conform recordings");
  expect(await exchangesIn(join(run.cwd, "recordings"))).toMatchObject([{ raw: { text: noteCall("hi") } }]);
  await noServerLeft();
});

it("prints a cure that works in cmd.exe, and checks the cured server by its address", async () => {
  const template = "it's 100% & mine.jinja";
  const cwd = scratch({
    [template]: REFUSES_LATE_SYSTEM,
    "case.json": noteCase("hi", { request: LATE_SYSTEM }),
  });
  const port = String(await freePort());
  const url = `http://127.0.0.1:${port}`;
  const server = [
    ...[SERVER, "-m", toWindows(scriptedModel().path), "--jinja", "-c", "16384", "-t", "1", "--port", port],
    ...[
      "--chat-template-file",
      template,
      "--chat-template-kwargs",
      '{"note": "a & b"}',
      "--api-key",
      "tulip",
    ],
  ];
  const doctor = [...CONFORM, "doctor", "--json", "diagnosis.json"];
  const { output } = await inWine([...doctor, "case.json", "--", ...server], { cwd, env: relay.env });
  const { command } = readJson(cwd, "diagnosis.json").checks[0].fix;
  expect(output).toContain(command);
  expect(command).not.toContain("tulip");

  expect((await typeInCmd([command], { cwd, env: relay.env }).ended).output).toMatch(
    /(?<!echo )Set API_KEY first/,
  );
  const cured = typeInCmd([command], { cwd, env: { ...relay.env, API_KEY: "tulip" } });
  await expect.poll(() => isReady(url), PATIENCE).toBe(true);
  const headers = { authorization: "Bearer tulip" };
  const body = JSON.stringify(LATE_SYSTEM);
  const rendered = await fetch(`${url}/apply-template`, { method: "POST", headers, body });
  expect((await rendered.json()).prompt).toContain("Mind the heron.");

  // Wine's PowerShell prints nothing, so the program behind the port stays unknown.
  const env = { CONFORM_API_KEY: "tulip" };
  const outside = await inWine([...doctor, url, "--client", "pi"], { cwd, env });
  expect(readJson(cwd, "diagnosis.json").checks, outside.output).toMatchObject([{ subject: "pi" }]);
  expect(outside.output).toContain("checked from outside");
  relay.endServers();
  await cured.ended;
});
