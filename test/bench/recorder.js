// The recorder's cost beside a direct connection and mitmproxy, all on loopback. Name parts to run only those:
// node test/bench/recorder.js [delay] [streams] [size] [memory] [proxy]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { Agent, request as httpRequest } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../../dist/engines/server-process.js";
import { readRecording } from "../../dist/index.js";
import { atEnd, cleanUp, inRepo, scratch, start, startRecorder } from "../support/cli.js";
import { mitmdump } from "../support/needs.js";
import { NOTE_REQUEST, recordingsIn } from "../support/traffic.js";

const CLIENTS = 16;
const agent = new Agent({ keepAlive: true });
const rows = [];
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

let serial = 0;
const prose = (sentences) =>
  Array.from({ length: sentences }, () => `Line ${serial++} of the file says something new. `).join("");
const HISTORY = Array.from({ length: 20 }, (_, turn) => ({
  role: turn % 2 ? "assistant" : "user",
  content: prose(24),
}));
/** An agent's turn of about 20 kB, which differs from every other. */
const turn = (stream, history = HISTORY) =>
  JSON.stringify({
    stream,
    messages: [...history, { role: "user", content: prose(2) }],
    tools: NOTE_REQUEST.tools,
  });

/** Gives the milliseconds to the reply's first byte and to its last. */
function ask(url, stream, body = turn(Boolean(stream))) {
  const headers = { "content-type": "application/json", ...(stream && { "x-stream": stream }) };
  return new Promise((resolve, reject) => {
    const started = performance.now();
    let first;
    httpRequest(`${url}/v1/chat/completions`, { method: "POST", agent, headers }, (response) => {
      if (response.statusCode !== 200) reject(new Error(`${url} answered ${response.statusCode}`));
      response.on("data", () => (first ??= performance.now() - started)).on("error", reject);
      response.on("end", () => resolve({ first, last: performance.now() - started }));
    })
      .on("error", reject)
      .end(body);
  });
}

async function atOnce(count, work) {
  let left = count;
  const started = performance.now();
  await Promise.all(
    Array.from({ length: CLIENTS }, async () => {
      while (left-- > 0) await work();
    }),
  );
  return count / ((performance.now() - started) / 1000);
}

function spawned(command, args) {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"] });
  atEnd(() => child.kill("SIGKILL"));
  return child;
}

async function startScript(name, ...args) {
  const [line] = await once(spawned(process.execPath, [inRepo("test/bench", name), ...args]).stdout, "data");
  return `http://127.0.0.1:${/\d+/.exec(line)}`;
}

async function startMitmproxy(upstream) {
  const [port, folder] = [await freePort(), scratch()];
  const settings = ["stream_large_bodies=1", "store_streamed_bodies=true", `confdir=${folder}`];
  spawned(mitmdump.path, [
    ...["-q", "--mode", `reverse:${upstream}`, "--listen-host", "127.0.0.1", "-p", `${port}`],
    ...["-w", join(folder, "flows"), ...settings.flatMap((setting) => ["--set", setting])],
  ]);
  const url = `http://127.0.0.1:${port}`;
  for (let tries = 0; !(await ask(url).catch(() => undefined)); tries++) {
    if (tries === 300) throw new Error("mitmproxy did not start");
    await sleep(100);
  }
  return url;
}

async function recorderBefore(upstream) {
  const recorder = await startRecorder(["--upstream", upstream], { ownProcess: true });
  recorder.asked = 0;
  // Judging that lags must not eat into the next target's turn.
  recorder.idle = async () => {
    while (!recorder.stdout.slice(-2000).includes(`#${recorder.asked} `)) await sleep(20);
  };
  return recorder;
}

/** Takes the targets in turns, so that a busy moment hits all alike. The first round only warms up. */
async function inTurns({ urls, recorder }, rounds, measure) {
  const samples = Object.fromEntries(Object.keys(urls).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++)
    for (const [name, url] of Object.entries(urls)) {
      const values = await measure((...args) => {
        if (name === "conform") recorder.asked++;
        return ask(url, ...args);
      });
      if (round > 0) samples[name].push(...values);
      if (name === "conform") await recorder.idle();
    }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}

async function oneByOne(count, work) {
  const values = [];
  while (values.length < count) values.push(await work());
  return values;
}

/** A comparison with a peer has no bound, since it depends on the machine. */
function row(work, baseline, candidate, result, bound = "", isWithin = true) {
  if (!isWithin) process.exitCode = 1;
  rows.push(`| ${work} | ${baseline} | ${candidate} | ${result} | ${bound}${isWithin ? "" : ": NOT MET"} |`);
}

async function delay(targets) {
  const ms = (value) => `${value.toFixed(2)} ms`;
  // A recorder that is left on has long been compiled.
  await inTurns(targets, 0, (send) => oneByOne(1000, send));
  // After a pause, threads are asleep and caches are cold, as they are for a real agent.
  for (const [pace, pause, count, rounds] of [
    ["back to back", 0, 120, 5],
    ["after a pause of 100 ms", 100, 15, 5],
  ]) {
    const timed = (stream, end) =>
      inTurns(targets, rounds, (send) =>
        oneByOne(count / (stream && !pause ? 4 : 1), async () => {
          if (pause) await sleep(pause);
          return (await send(stream))[end];
        }),
      );
    const whole = await timed(undefined, "last");
    const [theirs, ours] = [whole.mitmproxy - whole.direct, whole.conform - whole.direct];
    if (whole.mitmproxy)
      row(
        `Added delay, ${pace}`,
        `mitmproxy: ${ms(theirs)} (bare proxy: ${ms(whole.bare - whole.direct)})`,
        ms(ours),
        (ours / theirs).toFixed(2),
      );
    const { direct, conform } = await timed("paced", "first");
    row(`First byte of a stream, ${pace}`, `direct: ${ms(direct)}`, ms(conform), `+${ms(conform - direct)}`);
  }
}

async function streams(targets) {
  if (!targets.urls.mitmproxy) return;
  for (const [mode, how] of [
    ["together", "events written at once"],
    ["apart", "each event sent on its own"],
  ]) {
    const rate = await inTurns(targets, 5, async (send) => [await atOnce(480, () => send(mode))]);
    const times = rate.conform / rate.mitmproxy;
    const baseline = `mitmproxy: ${rate.mitmproxy.toFixed(0)} (bare proxy: ${rate.bare.toFixed(0)}, direct: ${rate.direct.toFixed(0)})`;
    row(`Streams a second, ${how}`, baseline, rate.conform.toFixed(0), `${times.toFixed(1)} times`);
  }
}

const fileOf = ({ folder }) => recordingsIn(folder)[0];

async function size(upstream) {
  const sizeOf = async (turns) => {
    const recorder = await recorderBefore(upstream);
    const history = [{ role: "system", content: prose(100) }];
    for (; recorder.asked < turns; recorder.asked++) {
      history.push({ role: "user", content: prose(24) });
      await ask(recorder.url, undefined, JSON.stringify({ messages: history, tools: NOTE_REQUEST.tools }));
      history.push({ role: "assistant", content: prose(10) });
    }
    await recorder.idle();
    await recorder.stop();
    return statSync(fileOf(recorder)).size / 1000;
  };
  const [short, long] = [await sizeOf(20), await sizeOf(200)];
  const times = long / short;
  row(
    "Recording of 200 turns",
    `20 turns: ${short.toFixed(0)} kB`,
    `${long.toFixed(0)} kB`,
    `${times.toFixed(1)} times`,
    "at most 12 times",
    times <= 12,
  );
}

/** Resident megabytes of a process, and of its children. */
function resident(pid) {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const processes = table.map((line) => line.trim().split(/\s+/).map(Number));
  return [0, 1].map((column) =>
    processes.reduce((sum, each) => sum + (each[column] === pid ? each[2] / 1024 : 0), 0),
  );
}

/** Checks that nothing was lost, and says how much kept its evidence under the load. */
async function audit(recorder, under) {
  await recorder.stop();
  let [count, rendered] = [0, 0];
  for await (const { prompt } of readRecording(fileOf(recorder))) {
    count++;
    if (prompt) rendered++;
  }
  const kept = `${count} recorded, ${rendered} with their prompt`;
  row(
    `Exchanges ${under}`,
    `${recorder.asked} sent`,
    kept,
    `${recorder.asked - count} lost`,
    "none lost",
    count === recorder.asked,
  );
}

async function memory(upstream) {
  const recorder = await recorderBefore(upstream);
  const samples = [];
  while (recorder.asked < 100_000) {
    await atOnce(2000, () => ask(recorder.url, undefined, turn(false, [])));
    recorder.asked += 2000;
    // A sample of the judging process counts only once it has judged that many.
    await recorder.idle();
    samples.push(resident(recorder.child.pid));
  }
  for (const [column, what] of ["the recorder", "its judging process"].entries()) {
    const [early, late] = [samples.slice(10, 20), samples.slice(40)].map((part) =>
      median(part.map((each) => each[column])),
    );
    const times = late / early;
    row(
      `Memory of ${what}, exchanges 80,000 to 100,000`,
      `20,000 to 40,000: ${early.toFixed(0)} MB`,
      `${late.toFixed(0)} MB`,
      `${times.toFixed(2)} times`,
      "at most 1.2 times",
      times <= 1.2,
    );
  }
  await audit(recorder, "of the memory run");
}

async function startProxy(upstream) {
  const run = start(["proxy", "--port", "0", "--upstream", upstream]);
  const [, url] = await run.waitFor(/client at (\S+)\/v1.*Ctrl-C/s);
  return Object.assign(run, { url });
}

async function proxy(direct) {
  const [recorder, running] = [await recorderBefore(direct), await startProxy(direct)];
  const targets = { recorder, urls: { direct, conform: recorder.url, proxy: running.url } };
  await inTurns(targets, 0, (send) => oneByOne(1000, send));
  const paused = (send) => sleep(100).then(async () => (await send()).last);
  const times = await inTurns(targets, 5, (send) => oneByOne(15, () => paused(send)));
  const [recording, passing] = [times.conform - times.direct, times.proxy - times.direct];
  const delays = [`record: ${recording.toFixed(2)} ms`, `${passing.toFixed(2)} ms`];
  row("Added delay of proxy, after a pause of 100 ms", ...delays, (passing / recording).toFixed(2));
  await recorder.stop();

  const samples = [];
  while (samples.length < 50) {
    await atOnce(2000, () => ask(running.url, undefined, turn(false, [])));
    samples.push(resident(running.child.pid).reduce((own, judging) => own + judging));
  }
  const [early, late] = [samples.slice(10, 20), samples.slice(40)].map(median);
  row(
    "Memory of proxy with its judging process, exchanges 80,000 to 100,000",
    `20,000 to 40,000: ${early.toFixed(0)} MB`,
    `${late.toFixed(0)} MB`,
    `${(late / early).toFixed(2)} times`,
    "at most 1.2 times",
    late / early <= 1.2,
  );
}

const wanted = (part) => process.argv.length === 2 || process.argv.includes(part);
try {
  const direct = await startScript("upstream.js");
  if (wanted("delay") || wanted("streams")) {
    const recorder = await recorderBefore(direct);
    const bare = await startScript("bare-proxy.js", direct, join(scratch(), "bytes"));
    const targets = { recorder, urls: { direct, bare, conform: recorder.url } };
    if (mitmdump.lack)
      console.error(`The rows against mitmproxy are left out: the benchmark ${mitmdump.lack}`);
    else targets.urls.mitmproxy = await startMitmproxy(direct);
    if (wanted("delay")) await delay(targets);
    if (wanted("streams")) await streams(targets);
    await audit(recorder, "of the speed runs");
  }
  if (wanted("size")) await size(direct);
  if (wanted("memory")) await memory(direct);
  if (wanted("proxy")) await proxy(direct);
} finally {
  agent.destroy();
  await cleanUp();
}
console.log(["| Work | Baseline | conform | Result | Bound |", "|---|---|---|---|---|", ...rows].join("\n"));
