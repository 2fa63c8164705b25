// What can go wrong around a recorder that is left on. Traffic must go on, and what had ended must be kept.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chmodSync, readFileSync, renameSync, truncateSync } from "node:fs";
import { createServer, request as httpRequest } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { join } from "node:path";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { afterAll, describe, expect, it, vi } from "vitest";
import { MAX_BODY_BYTES } from "../../src/apis/body.ts";
import { LlamaProcess } from "../../src/engines/llama-cpp/server/process.ts";
import { freePort } from "../../src/engines/server-process.ts";
import { atEnd, cleanUp, inRepo, results, scratch, startRecorder } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build } from "../support/needs.js";
import { scriptedModel, TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import {
  chat,
  chatText,
  completion,
  event,
  exchangesIn,
  mockServer,
  NOTE_REQUEST,
  recordingsIn,
} from "../support/traffic.js";

afterAll(cleanUp);

const STREAM = { "content-type": "text/event-stream" };
const HI = completion({ content: "Hi" });
const answering = (_, response) => response.end(HI);
const asking = (content, more) => ({ messages: [{ role: "user", content }], ...more });
const askedIn = async (folder) =>
  (await exchangesIn(folder)).map(({ request }) => JSON.parse(request.body).messages[0].content);
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });
const program = (name, flag = "--version") =>
  spawnSync(name, [flag]).status === 0 ? {} : { lack: `needs ${name} on PATH` };

async function inFrontOf(handle, args = [], options = undefined) {
  const upstream = await mockServer(handle);
  return startRecorder(["--upstream", upstream.url, ...args], options);
}

async function post(url, body, headers) {
  const request = httpRequest(`${url}/v1/chat/completions`, { method: "POST", headers });
  return (await once(request.end(body), "response"))[0];
}
const bytesOf = async (response) => Buffer.concat(await response.toArray());

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  atEnd(() => server.close().closeAllConnections());
  return server.address().port;
}

describe("the recorder", () => {
  it("has written every reply that a client got, when SIGKILL comes in mid-stream", async () => {
    const handle = (_, response, body) =>
      JSON.parse(body).stream
        ? response.writeHead(200, STREAM).write(event({ content: "Hal" }))
        : response.end(HI);
    const first = await inFrontOf(handle);
    await (await chat(first.url, asking("unfinished", { stream: true }))).body.getReader().read();
    const asked = Array.from({ length: 30 }, (_, index) => `question ${index}`);
    await Promise.all(asked.map((content) => chatText(first.url, asking(content))));
    await first.stop("SIGKILL");
    expect((await askedIn(first.folder)).sort()).toEqual(asked.sort());

    const second = await inFrontOf(handle, [], { cwd: first.cwd });
    await chatText(second.url, asking("resumed"));
    await second.waitFor(/^#\d+ /m);
    expect((await second.stop()).stdout).toMatch(/^#31 ok/m);
  });

  it("judges every exchange of a burst that made judging pause", async () => {
    const recorder = await inFrontOf(answering);
    for (let index = 0; index < 40; index++) await chatText(recorder.url, asking(`${index}`.repeat(200_000)));
    await recorder.waitFor(/^#40 /m);
    expect((await recorder.stop()).stdout.match(/^#\d+ ok/gm)).toHaveLength(40);
  });

  it("shares a folder with another", async () => {
    const cwd = scratch();
    const pair = await Promise.all([0, 1].map(() => inFrontOf(answering, [], { cwd })));
    const asked = Array.from({ length: 20 }, (_, index) => `${index} ${"A long history. ".repeat(5000)}`);
    await Promise.all(asked.map((content, index) => chatText(pair[index % 2].url, asking(content))));
    await Promise.all(pair.map((recorder) => recorder.stop()));
    expect((await askedIn(pair[0].folder)).sort()).toEqual(asked.sort());
    expect(new Set((await exchangesIn(pair[0].folder)).map(({ id }) => id)).size).toBe(20);
  });

  it.each([
    ["crashes", "process.exit(7)", /judging has stopped: it ended with code 7/],
    ["hangs", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)", /Ctrl-C/],
  ])("goes on when judging %s", async (_, fault, warning) => {
    const formats = readFileSync(inRepo("examples/rubra.js"), "utf8");
    const cwd = scratch({ "faulty.mjs": `${formats}\nif (process.send) { ${fault} }` });
    const recorder = await inFrontOf(answering, ["--formats", "faulty.mjs"], { cwd, ownProcess: true });
    await recorder.waitFor(warning);
    expect(await chatText(recorder.url, asking("one"))).toBe(HI);
    expect(await recorder.stop()).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Recorded 1 exchange, 0 with a fault, 1 not judged"),
    });
    expect(await askedIn(recorder.folder)).toEqual(["one"]);
  });
});

describeWith([program("prlimit"), program("setpriv")], "a disk", () => {
  it("that is full costs only the exchanges of that time, with a warning for each", async () => {
    const recorder = await inFrontOf(answering, [], { ownProcess: true });
    const limitFiles = (size) =>
      execFileSync("prlimit", ["--pid", `${recorder.child.pid}`, `--fsize=${size}:`]);
    const history = "A history that later requests repeat. ".repeat(300);
    await chatText(recorder.url, asking("before"));
    await recorder.waitFor(/#1 /);
    limitFiles(4000);
    for (const content of [history, `${history} More`])
      expect(await chatText(recorder.url, asking(content))).toBe(HI);
    await recorder.waitFor(/#2 was NOT recorded: the file has reached its size limit.*#3 was NOT recorded/s);
    limitFiles("unlimited");
    await chatText(recorder.url, asking(`${history} After`));
    expect((await recorder.stop()).stdout).toContain("Recorded 2 exchanges");
    expect(await askedIn(recorder.folder)).toEqual(["before", `${history} After`]);
  });

  it("that is read-only from the start is warned of, and used once it can be", async () => {
    const [folder, upstream] = [scratch(), await mockServer(answering)];
    chmodSync(folder, 0o500);
    // Root writes to any folder, unless it gives that right up.
    const powerless = process.getuid() === 0 ? ["--bounding-set=-dac_override"] : [];
    const command = [
      inRepo("bin/conform.js"),
      "record",
      "--port",
      "0",
      "--upstream",
      upstream.url,
      "--out",
      folder,
    ];
    const child = spawn("setpriv", [...powerless, process.execPath, ...command]);
    atEnd(() => child.kill());
    let said = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text));
    await eventually(() => expect(said).toMatch(/permission denied. Traffic is forwarded, but NOT recorded/));
    const url = await eventually(() => /client at \S*?(http\S+)\/v1/.exec(said)[1]);
    expect(await chatText(url, asking("lost"))).toBe(HI);
    await eventually(() => expect(said).toContain("#1 was NOT recorded"));
    chmodSync(folder, 0o700);
    await chatText(url, asking("kept"));
    expect(await askedIn(folder)).toEqual(["kept"]);
  });
});

describe("a connection", () => {
  it("that stalls holds up no other, and is not timed out", async () => {
    let resume;
    const recorder = await inFrontOf((_, response, body) => {
      if (!JSON.parse(body).stream) return response.end(HI);
      response.writeHead(200, STREAM).write(event({ content: "Hal" }));
      resume = () => response.end(`${event({}, "stop")}data: [DONE]\n\n`);
    });
    const stalled = await chat(recorder.url, asking("stalled", { stream: true }));
    expect(await chatText(recorder.url, asking("other"))).toBe(HI);
    await recorder.waitFor(/#1 ok/);
    resume();
    expect(await stalled.text()).toMatch(/\[DONE\]\n\n$/);
    expect((await exchangesIn(recorder.folder)).map(({ ending }) => ending)).toEqual([
      "complete",
      "complete",
    ]);
  });

  it("that the server closes while idle is replaced, and the server is not blamed", async () => {
    const used = new WeakSet();
    let refused = 0;
    const recorder = await inFrontOf(({ socket }, response) => {
      if (!used.has(socket)) return used.add(socket) && response.end(HI);
      refused++;
      socket.destroy();
    });
    while (refused < 2) expect(await chatText(recorder.url, NOTE_REQUEST)).toBe(HI);
    expect(new Set((await exchangesIn(recorder.folder)).map(({ ending }) => ending))).toEqual(
      new Set(["complete"]),
    );
  });

  it("that is read slowly slows the server, in place of filling the memory", async () => {
    const block = Buffer.alloc(2 ** 20, "a");
    const blocks = 56;
    let sent = 0;
    const recorder = await inFrontOf(async (_, response, body) => {
      if (!JSON.parse(body).stream) return response.end(HI);
      response.writeHead(200, STREAM);
      for (; sent < blocks; sent++) if (!response.write(block)) await once(response, "drain");
      response.end();
    });
    const slow = await post(recorder.url, JSON.stringify(asking("slow", { stream: true })));
    // Each of these gives the stream time to run ahead, if it can.
    for (let before = -1; before !== sent; ) {
      before = sent;
      for (let turn = 0; turn < 20; turn++) await chatText(recorder.url, NOTE_REQUEST);
    }
    expect(sent).toBeLessThan(blocks);
    expect((await bytesOf(slow)).length).toBe(blocks * block.length);
    await recorder.stop("SIGKILL");
  });

  it("that the client drops in mid-stream is closed on the server's side too", async () => {
    let closed;
    const recorder = await inFrontOf((_, response) => {
      closed = once(response.writeHead(200, STREAM), "close");
      response.write(event({ content: "Hal" }));
    });
    const response = await post(recorder.url, JSON.stringify(NOTE_REQUEST));
    await once(response, "data");
    response.destroy();
    await closed;
    expect(await exchangesIn(recorder.folder)).toMatchObject([
      { ending: "client-abort", response: { body: Buffer.from(event({ content: "Hal" })) } },
    ]);
  });
});

describe("a body", () => {
  it("reaches the other side and the recording as it was: compressed, invalid, nested or with an image", async () => {
    const image = {
      type: "image_url",
      image_url: { url: `data:image/png;base64,${"iVBO".repeat(500_000)}` },
    };
    const plain = Buffer.from(JSON.stringify(asking([{ type: "text", text: "What is this?" }, image])));
    const invalid = Buffer.concat([
      Buffer.from(HI.split("Hi")[0]),
      Buffer.of(0xc3),
      Buffer.from(HI.split("Hi")[1]),
    ]);
    const deep = `{"stream":true,"messages":[],"x":${"[".repeat(100_000)}${"]".repeat(100_000)}}`;
    const cases = [
      ...Object.entries({ gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync }).map(
        ([name, compress]) => ({
          headers: { "content-encoding": name },
          request: compress(JSON.stringify(NOTE_REQUEST)),
          reply: compress(HI),
        }),
      ),
      { request: plain, reply: Buffer.from(HI) },
      { request: plain, reply: invalid },
      { request: Buffer.from(deep), reply: Buffer.from(HI) },
    ];
    const received = [];
    const handle = (_, response, body) => {
      const { headers, reply } = cases[received.push(body) - 1];
      response.writeHead(200, headers).end(reply);
    };
    const recorder = await inFrontOf(handle, ["--unstream", "--repair"]);
    for (const { request, headers, reply } of cases)
      expect(await bytesOf(await post(recorder.url, request, headers))).toEqual(reply);
    await recorder.waitFor(/#6 /);
    const exchanges = await exchangesIn(recorder.folder);
    for (const [index, { request, reply }] of cases.entries()) {
      const { request: kept, response } = exchanges[index];
      expect([received[index].equals(request), kept.body.equals(request), response.body]).toEqual([
        true,
        true,
        reply,
      ]);
    }
    expect(recorder.stdout.match(/^#[1-4] ok +"Hi"/gm)).toHaveLength(4);
    // The image is stored once.
    expect(readFileSync(recordingsIn(recorder.folder)[0]).length).toBeLessThan(1.2 * plain.length);
  });

  it.each([[[]], [["--repair"]]])(
    "past the limit is forwarded whole, and its exchange is judged as a skip, with %j",
    async (flags) => {
      const huge = Buffer.alloc(MAX_BODY_BYTES + 2 ** 20, "abcdefg");
      const recorder = await inFrontOf(
        (_, response, body) =>
          response.end(body.length < 10 ? huge : body.length < 100 ? HI : `${body.equals(huge)}`),
        flags,
      );
      expect(`${await bytesOf(await post(recorder.url, huge))}`).toBe("true");
      expect((await bytesOf(await post(recorder.url, "{}"))).equals(huge)).toBe(true);
      await chatText(recorder.url, asking("small"));
      await recorder.stop();
      expect(recorder.stderr.match(/over 64 MB, was forwarded but NOT recorded/g)).toHaveLength(2);
      expect((await results([recorder.folder])).results).toMatchObject([
        { status: "skip", reason: expect.stringContaining("request was over 64 MB"), findings: [] },
        { status: "skip", reason: expect.stringContaining("reply was over 64 MB"), findings: [] },
        { status: "pass", title: "small" },
      ]);
    },
  );
});

describeWith([program("openssl", "version")], "an upstream's address", () => {
  it("may be HTTPS, with a password, a path and a trailing /v1", async () => {
    const folder = scratch();
    const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
    const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"];
    const kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"];
    execFileSync("openssl", ["req", "-x509", ...kind, ...subject, "-keyout", key, "-out", cert], {
      stdio: "ignore",
    });
    const routes = {
      "/llm/props": '{"build_info":"b1"}',
      "/llm/apply-template": '{"prompt":"Rendered"}',
      "/llm/v1/chat/completions": HI,
    };
    const server = createHttpsServer(
      { key: readFileSync(key), cert: readFileSync(cert) },
      (request, response) => {
        const body =
          request.headers.authorization === `Basic ${btoa("me:s3cret")}` && routes[request.url.split("?")[0]];
        request.resume().on("end", () => response.writeHead(body ? 200 : 404).end(body || ""));
      },
    );
    const args = ["--upstream", `https://me:s3cret@127.0.0.1:${await listening(server)}/llm/v1/`];
    await expect(startRecorder(args)).rejects.toThrow(/self-signed. Name it in NODE_EXTRA_CA_CERTS/);
    const recorder = await startRecorder(args, { env: { NODE_EXTRA_CA_CERTS: cert } });
    expect(await chatText(recorder.url, NOTE_REQUEST)).toBe(HI);
    await recorder.waitFor(/#1 /);
    expect(await exchangesIn(recorder.folder)).toMatchObject([
      { prompt: "Rendered", server: { props: { build_info: "b1" } } },
    ]);
    const file = readFileSync(recordingsIn(recorder.folder)[0], "utf8");
    expect(file + recorder.stdout + recorder.stderr).not.toContain("s3cret");
  });
});

it("records without evidence, in place of queueing without end, when the side routes stall", async () => {
  let stalling = false;
  const server = createServer((request, response) => {
    if (request.url === "/v1/chat/completions") request.resume().on("end", () => response.end(HI));
    else if (!stalling) response.end(JSON.stringify({ build_info: "b1" }));
  });
  const recorder = await startRecorder(["--upstream", `127.0.0.1:${await listening(server)}`]);
  stalling = true;
  for (let turn = 0; turn < 270; turn++)
    await bytesOf(await post(recorder.url, JSON.stringify(asking("Hi"))));
  await recorder.stop("SIGKILL");
  const exchanges = await exchangesIn(recorder.folder);
  expect([exchanges.length, exchanges.at(-1).rawMissing]).toEqual([270, expect.stringContaining("too busy")]);
});

describeWith([build(9222)], "a real server", () => {
  it("may have its log cut and rotated, die, and come back with another model", async () => {
    const [port, log] = [await freePort(), join(scratch(), "server.log")];
    const url = `http://127.0.0.1:${port}`;
    async function serve(name) {
      const model = scriptedModel({ template: `{# ${name} #}${TEST_TEMPLATE}` });
      const flags = ["-lv", "5", "--log-file", log, "--port", `${port}`];
      const server = new LlamaProcess(model.command(build(9222), ...flags), new URL(url));
      atEnd(() => server.stop("SIGKILL"));
      await server.ready();
      return {
        server,
        cue: async (output) => ({ ...(await model.cue(url, NOTE_REQUEST, output)), stream: true }),
      };
    }
    let running = await serve("first");
    const recorder = await startRecorder(["--upstream", url, "--server-log", log]);
    let count = 0;
    const say = async (output) => {
      await chatText(recorder.url, await running.cue(output));
      await recorder.waitFor(new RegExp(`^#${++count} `, "m"));
    };
    await say("At first");
    truncateSync(log);
    await say("After a cut");
    renameSync(log, `${log}.1`);
    appendFileSync(log, "");
    await say("After a rotation");
    await running.server.stop("SIGKILL");
    expect((await chat(recorder.url, NOTE_REQUEST)).status).toBe(502);
    count++;
    running = await serve("second");
    await say("After a restart");
    await running.server.stop();
    running = await serve("third");
    await say("After another");
    await recorder.stop();

    const exchanges = await exchangesIn(recorder.folder);
    expect(
      exchanges.map(({ raw, server }) => [raw?.text, server?.props.chat_template.split(" ")[1]]),
    ).toEqual([
      ["At first", "first"],
      ["After a cut", "first"],
      ["After a rotation", "first"],
      [undefined, undefined],
      ["After a restart", "second"],
      ["After another", "third"],
    ]);
    const statuses = (await libraryResults([recorder.folder])).results.map(({ status }) => status);
    expect(statuses).toEqual(["pass", "pass", "pass", "fail", "pass", "pass"]);
  });

  it("that conform started and that dies ends the recorder, with its exchanges kept", async () => {
    const model = scriptedModel();
    const cwd = scratch({
      "wrapper.cjs": `const { pid } = require("child_process").spawn(process.argv[2], process.argv.slice(3), { stdio: "inherit" });
        require("fs").writeFileSync("pid", String(pid));`,
    });
    const recorder = await startRecorder(
      ["--", process.execPath, "wrapper.cjs", ...model.command(build(9222))],
      { cwd },
    );
    const request = {
      ...(await model.cue(recorder.url, asking("Go"), "Words ")),
      stream: true,
      ignore_eos: true,
    };
    const response = await post(recorder.url, JSON.stringify(request));
    await once(response, "data");
    process.kill(Number(readFileSync(join(cwd, "pid"), "utf8")), "SIGKILL");
    await expect(bytesOf(response)).rejects.toThrow();
    expect((await recorder.ended).code).toBe(2);
    expect(await exchangesIn(recorder.folder)).toMatchObject([{ ending: "server-error" }]);
  });
});
