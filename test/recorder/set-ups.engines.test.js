// The recorder where people really run llama-server: routers, llama-swap, keys, and logs that come from afar.
import { spawn } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { freePort } from "../../src/engines/server-process.ts";
import { atEnd, cleanUp, conform, scratch, start, startRecorder } from "../support/cli.js";
import { build } from "../support/needs.js";
import { ODD_TOKENS, scriptedModel, startServer, TEST_TEMPLATE } from "../support/scripted-model.js";
import { swapStandIn, TRANSPORTS, through } from "../support/stand-ins.js";
import { describeWith } from "../support/suite.js";
import { chat, chatText, exchangesIn, NOTE_REQUEST, noteCall, recordingsIn } from "../support/traffic.js";

afterAll(cleanUp);

const SERVER = build(9222);
const NAMES = ["alpha", "beta"];
/** Journald loses its spaces and empty lines, and Docker its split characters. */
const FRAGILE = `Odd${ODD_TOKENS[1]}text\n\nand Grüße 😀 ${noteCall("it's \n'\n")}`;
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });

async function stopAndRead(recorder, count) {
  await recorder.waitFor(new RegExp(`^#${count} `, "m"));
  expect((await recorder.stop()).code).toBe(0);
  return exchangesIn(recorder.folder);
}

const modelOf = ({ server }) => /model (\w+)/.exec(server?.props.chat_template)?.[1];
const fileIn = (folder) => recordingsIn(folder)[0];

describeWith([SERVER], "set-ups", () => {
  const models = {};
  let plain;
  let log;
  let say;
  beforeAll(async () => {
    for (const name of NAMES)
      models[name] = scriptedModel({ template: `{# model ${name} #}${TEST_TEMPLATE}` });
    log = join(scratch(), "server.log");
    ({ url: plain } = await startServer(models.alpha.command(SERVER, "-lv", "5", "--log-file", log)));
    // The models differ only in a comment, so one server can cue for all.
    say = async (output, more) => ({ ...(await models.alpha.cue(plain, NOTE_REQUEST, output)), ...more });
  });

  function router(...args) {
    const folder = scratch();
    for (const name of NAMES) copyFileSync(models[name].path, join(folder, `${name}.gguf`));
    return [SERVER.path, "--models-dir", folder, "-c", "16384", "-t", "1", ...args];
  }
  const noOtherModels = () => ({ env: { LLAMA_CACHE: scratch(), HF_HUB_CACHE: scratch() } });

  it("tells a router's children apart, though their task ids are the same", async () => {
    const presets = join(scratch({ "presets.ini": "[beta]\nreasoning-format = none\n" }), "presets.ini");
    const recorder = await startRecorder(["--", ...router("--models-preset", presets)], noOtherModels());
    expect(recorder.stdout).toContain(
      "raw output: yes. Prompt and template: yes, for each model of the router",
    );
    const asked = [1, 2, 3].flatMap((turn) => NAMES.map((model) => [model, `${model} ${turn} ${FRAGILE}`]));
    // The router forwards a line as long as this request in pieces.
    const padding = "x".repeat(200_000);
    const requests = await Promise.all(
      asked.map(([model, output]) => say(output, { model, padding, stream: true })),
    );
    await Promise.all(requests.map((request) => chatText(recorder.url, request)));
    const exchanges = await stopAndRead(recorder, asked.length);
    expect(exchanges.map((each) => [modelOf(each), each.raw?.text ?? each.rawMissing]).sort()).toEqual(
      asked.sort(),
    );
    expect(new Set(exchanges.map((each) => `${modelOf(each)}: ${each.server.args.join(" ")}`))).toEqual(
      new Set(["alpha: ", "beta: --reasoning-format none"]),
    );
    expect(exchanges.every(({ prompt, server }) => prompt && server.props.build_info)).toBe(true);
  });

  it("makes a router that holds one model load only what the client asks for", async () => {
    vi.stubEnv("LLAMA_CACHE", scratch());
    const { server, url } = await startServer(router("--models-max", "1"));
    const loads = [];
    server.log.on("line", (line) =>
      loads.push(...(/spawning server instance with name=(\w+)/.exec(line)?.slice(1) ?? [])),
    );
    const recorder = await startRecorder(["--upstream", url]);
    const order = ["alpha", "beta", "alpha"];
    const requests = await Promise.all(order.map((model) => say("Hi", { model })));
    for (const request of requests) await chatText(recorder.url, request);
    expect((await stopAndRead(recorder, 3)).map(modelOf)).toEqual(order);
    await server.stop();
    expect(loads).toEqual(order);
  });

  it("says at the start that a router's --log-file is of no use", async () => {
    vi.stubEnv("LLAMA_CACHE", scratch());
    const file = join(scratch(), "router.log");
    const { url } = await startServer(router("-lv", "5", "--log-file", file));
    const recorder = await startRecorder(["--upstream", url, "--server-log", file]);
    await recorder.waitFor(/Captures/);
    expect(recorder.stderr).toMatch(/raw output: NO .*overwrite one another/);
  });

  it("keeps each model's facts in front of llama-swap, and never makes it swap", async () => {
    let recorder;
    const swap = await swapStandIn(
      {
        alpha: {
          command: models.alpha.command(SERVER, "-lv", "5", "--reasoning-budget-message", 'Say "no"'),
        },
        beta: {
          command: models.beta.command(SERVER, "-lv", "5"),
          aliases: ["b"],
          filter: (request) => (request.user ? { ...request, tools: undefined } : request),
        },
      },
      (bytes) => recorder.child.stdin.write(bytes),
    );
    recorder = await startRecorder(["--upstream", swap.url, "--server-log", "-"], { input: null });
    expect(recorder.stdout).toContain("for each model of llama-swap");
    const asked = [
      { model: "alpha" },
      { model: "b", stream: true },
      { model: "beta", user: "x" },
      { model: "alpha" },
    ];
    const requests = await Promise.all(asked.map((more, turn) => say(`Turn ${turn}`, more)));
    for (const request of requests) await chatText(recorder.url, request);
    const exchanges = await stopAndRead(recorder, 4);
    expect(swap.loads).toEqual(["alpha", "beta", "alpha"]);
    expect(exchanges.map((each) => [modelOf(each), each.raw?.text, each.prompt !== undefined])).toEqual([
      ["alpha", "Turn 0", true],
      ["beta", "Turn 1", true],
      // The model saw another prompt than this request gives.
      ["beta", "Turn 2", false],
      ["alpha", "Turn 3", true],
    ]);
    expect(exchanges[0].server.args).toEqual(["--jinja", "--reasoning-budget-message", 'Say "no"']);
  });

  it("wraps llama-swap's cmd, where both get the same port, and numbers on after a swap", async () => {
    const cwd = scratch();
    for (const name of NAMES) {
      const port = String(await freePort());
      const run = start(["record", "--port", port, "--", ...models[name].command(SERVER, "--port", port)], {
        cwd,
      });
      const url = `http://127.0.0.1:${port}`;
      await eventually(async () => expect((await fetch(`${url}/health`)).status).toBe(200));
      await chatText(url, await say(name, { stream: true }));
      expect((await run.stop("SIGTERM")).code).toBe(0);
    }
    const exchanges = await exchangesIn(join(cwd, "recordings"));
    expect(exchanges.map((each) => [each.number, modelOf(each), each.raw?.text]).sort()).toEqual([
      [1, "alpha", "alpha"],
      [2, "beta", "beta"],
    ]);
  });

  it("leaves replies as they are, and no log file, when it starts a server with a key and a prefix", async () => {
    const cwd = scratch({ "keys.txt": "s3cret-key\n" });
    const flags = ["--api-key-file", "keys.txt", "--api-prefix", "/llm", "--log-file", "server.log"];
    const recorder = await startRecorder(["--", ...models.alpha.command(SERVER, ...flags)], { cwd });
    expect(recorder.stdout).toContain("Captures raw output: yes. Prompt and template: yes.");
    const request = await say("Hi");
    const reply = await (
      await chat(recorder.url, request, { headers: { "x-api-key": "s3cret-key" } })
    ).json();
    expect(Object.keys(reply)).toEqual(Object.keys(await (await chat(plain, request)).json()));
    expect((await chat(recorder.url, request)).status).toBe(401);
    const [exchange] = await stopAndRead(recorder, 2);
    expect([modelOf(exchange), exchange.raw.text, exchange.prompt]).toEqual([
      "alpha",
      "Hi",
      expect.any(String),
    ]);
    expect(readFileSync(fileIn(recorder.folder), "utf8") + recorder.stdout + recorder.stderr).not.toContain(
      "s3cret",
    );
    expect(recorder.stderr).toContain("will not write server.log");
    expect(existsSync(join(cwd, "server.log"))).toBe(false);
  });

  it("takes a server's log from a pipe, waits for it to load, and shows its warnings", async () => {
    const port = await freePort();
    const args = ["record", "--port", "0", "--upstream", `127.0.0.1:${port}`, "--server-log", "-"];
    const run = start(args, { input: null });
    const [binary, ...rest] = models.alpha.command(
      SERVER,
      "-lv",
      "5",
      "--port",
      `${port}`,
      "--api-key",
      "s3cret",
    );
    run.child.stdin.write("0.00.000.001 W an early warning\n");
    await run.waitFor(/server: an early warning/);
    const server = spawn(binary, rest, { stdio: ["ignore", "ignore", "pipe"] });
    atEnd(() => server.kill("SIGKILL"));
    server.stderr.pipe(run.child.stdin);
    const [, url] = await run.waitFor(/client at (\S+)\/v1/);
    expect(run.stdout).toMatch(/raw output: yes, if .*the server wants a key/);
    await chatText(url, await say(FRAGILE, { stream: true }), {
      headers: { authorization: "Bearer s3cret" },
    });
    await run.waitFor(/#1 /);
    run.child.stdin.write("\nMar 01 09:15:02 gpu-box llama-server[812]: [91B blob data]\n");
    await run.waitFor(/journalctl hides some tokens/);
    server.kill("SIGKILL");
    await run.waitFor(/log on standard input has ended/);
    expect(await exchangesIn(join(run.cwd, "recordings"))).toMatchObject([
      { raw: { text: FRAGILE }, prompt: expect.any(String) },
    ]);
  });

  it("takes the log from a command, and runs that again when it ends", async () => {
    const cwd = scratch({
      "follow.cjs": `const fs = require("fs");
        let at = fs.statSync(${JSON.stringify(log)}).size;
        fs.writeFileSync("pid", String(process.pid));
        setInterval(() => {
          const text = fs.readFileSync(${JSON.stringify(log)}, "latin1").slice(at).replace(/[^\\n]*$/, "");
          at += text.length;
          process.stderr.write(text.replace(/[^\\n]*\\n/g, "2026-03-01T09:15:02.1Z $&"), "latin1");
        }, 50);`,
    });
    const command = `"${process.execPath}" follow.cjs`;
    const recorder = await startRecorder(["--upstream", plain, "--server-log-cmd", command], { cwd });
    expect(recorder.stdout).toContain("raw output: yes");
    const pid = () => Number(readFileSync(join(cwd, "pid"), "utf8"));
    const first = pid();
    process.kill(first);
    await recorder.waitFor(/--server-log-cmd ended/);
    await eventually(() => expect([0, first]).not.toContain(pid()));
    await chatText(recorder.url, await say(FRAGILE, { stream: true }));
    expect(await stopAndRead(recorder, 1)).toMatchObject([{ raw: { text: FRAGILE } }]);
    await eventually(() => expect(() => process.kill(pid(), 0)).toThrow());
  });

  describeWith([], "a log that is attached afterwards", () => {
    const OUTPUTS = [FRAGILE, "Plain words", "Plain words"];
    let bare;
    beforeAll(async () => {
      const recorder = await startRecorder(["--upstream", plain]);
      const requests = await Promise.all(OUTPUTS.map((output, index) => say(output, { stream: index < 2 })));
      for (const request of requests) await chatText(recorder.url, request);
      await stopAndRead(recorder, 3);
      bare = readFileSync(fileIn(recorder.folder));
    });
    const rawsAfter = async (transport, ...args) => {
      const cwd = scratch({ "recordings/day.jsonl": bare });
      const input = through(transport, readFileSync(log));
      const run = await conform(["attach", "recordings", "--server-log", "-", ...args], { cwd, input });
      const raws = (await exchangesIn(join(cwd, "recordings"), expect.unreachable)).map(
        ({ raw }) => raw?.text,
      );
      return { ...run, raws };
    };

    it.each(Object.keys(TRANSPORTS))("gives the exact raw output through %s", async (transport) => {
      expect((await rawsAfter(transport, "--upstream", plain)).raws).toEqual(OUTPUTS);
    });

    it.each(["journalctl -a -o cat", "docker logs"])(
      "gives nothing that %s may have changed",
      async (transport) => {
        const { raws, stderr } = await rawsAfter(transport);
        expect(raws).toEqual([undefined, ...OUTPUTS.slice(1)]);
        expect(stderr).toMatch(/no raw output for 1 exchange: .*Add --upstream/);
      },
    );

    it("only appends, needs no server, and refuses a log that shows none of it", async () => {
      const cwd = scratch({ "day.jsonl": bare, "other.log": "main: starting\n" });
      const attach = (file) => conform(["attach", "day.jsonl", "--server-log", file], { cwd });
      expect(await attach("other.log")).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("3 exchanges"),
      });
      expect((await attach("gone.log")).stderr).toContain(
        "cannot read the server log gone.log: no such file",
      );
      expect((await attach(log)).stdout).toBe("Attached raw output to 3 exchanges.\n");
      expect((await attach(log)).stdout).toBe("No raw output was missing.\n");
      expect(readFileSync(join(cwd, "day.jsonl")).subarray(0, bare.length)).toEqual(bare);
    });
  });

  it.each(["SIGINT", "SIGKILL"])("ends the server behind a wrapper script on %s", async (signal) => {
    const wrapper = join(scratch(), "wrapper.cjs");
    writeFileSync(
      wrapper,
      'require("child_process").spawn(process.argv[2], process.argv.slice(3), { stdio: "inherit" })',
    );
    const recorder = await startRecorder(["--", process.execPath, wrapper, ...models.alpha.command(SERVER)]);
    const health = () => fetch(`http://${/Recording (\S+)/.exec(recorder.stdout)[1]}/health`);
    expect((await health()).status).toBe(200);
    await recorder.stop(signal);
    await eventually(() => expect(health()).rejects.toThrow());
  });
});
