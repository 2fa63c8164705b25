// What llama-server of August 2026 logged while it ran the scripted model: one file for a start-up probe, and one
// for each exchange of a recording that was made without that log. No registry has this build.

import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { readRecording } from "../../dist/index.js";
import { findLosses } from "../../src/engines/llama-cpp/chat-conversion.ts";
import { brief, cleanUp, conform, inRepo, results, scratch, startRecorder } from "../support/cli.js";
import { exchangesIn, mockServer } from "../support/traffic.js";

afterAll(cleanUp);

const SAMPLES = inRepo("test/samples/newer-build");
const RECORDING = join(SAMPLES, "recording.jsonl");
const [PROBE_LOG, ...LOGS] = readdirSync(SAMPLES)
  .filter((name) => name.endsWith(".log"))
  .sort()
  .map((name) => readFileSync(join(SAMPLES, name)));
/** The first request has a broken grammar, the sixth gets a parse error, and the last is refused for its image. */
const OUTPUTS = [undefined, "Fine.", "Bit", "Yes.", "No.", "A {b}", undefined];

const outputsIn = (exchanges) => exchanges.map(({ raw }) => raw?.text);

it("follows the log while recording, and gives the broken grammar to no other request", async () => {
  const sampled = [];
  for await (const exchange of readRecording(RECORDING)) sampled.push(exchange);
  const cwd = scratch({ "server.log": "" });
  const log = (bytes) => appendFileSync(join(cwd, "server.log"), bytes);
  const answerAsSampled = (_, response, body) => {
    const index = sampled.findIndex(({ request }) => body.equals(request.body));
    log(LOGS[index] ?? `${PROBE_LOG}`.replaceAll("PROBE", JSON.parse(body).tool_choice));
    const { status = 400, headers, body: reply } = sampled[index]?.response ?? {};
    response.writeHead(status, headers).end(reply);
  };
  const upstream = await mockServer(answerAsSampled, { props: { build_info: "b9749" } });
  const recorder = await startRecorder(["--upstream", upstream.url, "--server-log", "server.log"], { cwd });
  expect(recorder.stdout + recorder.stderr).toContain("Captures raw output: yes.");
  for (const { path, request } of sampled)
    await (await fetch(recorder.url + path, { method: "POST", body: request.body })).text();
  await recorder.waitFor(/^#7 /m);

  const exchanges = await exchangesIn(recorder.folder);
  expect(outputsIn(exchanges)).toEqual(OUTPUTS);
  expect(exchanges.filter(({ grammarError }) => grammarError)).toEqual([]);
  const { request, converted } = exchanges.at(-1);
  const losses = findLosses("messages", JSON.parse(request.body));
  expect(losses.map(({ showsIn }) => showsIn(JSON.parse(converted)))).toEqual([false]);
});

it("attaches the log afterwards, which puts the parse error on the server", async () => {
  const cwd = scratch({ "recordings/day.jsonl": readFileSync(RECORDING) });
  const attached = async (...logs) => {
    await conform(["attach", "recordings", "--server-log", "-"], { cwd, input: Buffer.concat(logs) });
    return outputsIn(await exchangesIn(join(cwd, "recordings")));
  };
  expect(await attached(LOGS[3])).toEqual(OUTPUTS.map((output) => (output === "Yes." ? output : undefined)));
  expect(await attached(...LOGS)).toEqual(OUTPUTS);
  const judged = (await results(["recordings"], { cwd })).results;
  expect(judged.slice(1, 6).map(brief)).toEqual([[], [], [], [], ["server-error:server"]]);
});

it("says that the log alone holds no requests, and points to record", async () => {
  const { code, stderr } = await conform(["server.log"], {
    cwd: scratch({
      "server.log": `${PROBE_LOG}`.replaceAll("PROBE", `conform-probe-${crypto.randomUUID()}`) + LOGS[1],
    }),
  });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/shows tokens but no requests.*conform record/)]);
});

it("names the errors that such a log shows", async () => {
  const { code, stdout } = await conform(["server.log"], {
    cwd: scratch({ "server.log": Buffer.concat(LOGS) }),
  });
  expect([code, stdout]).toEqual([1, expect.stringContaining("schema-unsupported [server]")]);
});
