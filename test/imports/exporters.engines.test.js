// Files that the real Playwright, with Chromium, and the real mitmproxy write.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { connect, constants, createSecureServer } from "node:http2";
import { dirname, join } from "node:path";
import { chromium as playwright } from "@playwright/test";
import { afterAll, beforeAll, expect, it } from "vitest";
import { atEnd, cleanUp, conform, results, scratch, startRecorder } from "../support/cli.js";
import { throughMitmproxy } from "../support/mitmproxy.js";
import { chromium, mitmdump } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { mockServer, recordingsIn } from "../support/traffic.js";
import { startSoundServer } from "./sound-server.js";
import { argumentOf, judgeFile, outcome, SOUND, TEXT } from "./support.js";

afterAll(cleanUp);

const matching = (pattern) => expect.stringMatching(pattern);
const ALL = Object.values(SOUND);
const FOUR_TEXTS = Array(4).fill(["pass", TEXT]);
const texts = (judged) => judged.slice(0, 4).map((result) => [outcome(result), argumentOf(result)]);

describeWith([chromium], "what Playwright writes", () => {
  const FILES = [
    ["embedded.har", { content: "embed" }],
    ["attached/t.har", { content: "attach", mode: "minimal" }],
    ["t.zip", {}],
  ];
  const folder = scratch();

  /** This runs in the page. */
  async function post({ path, request, leaves }) {
    const response = await fetch(path, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(request),
    }).catch(() => {});
    if (leaves) await response.body.cancel();
    else await response?.text().catch(() => {});
  }

  beforeAll(async () => {
    const { url } = await startSoundServer();
    const args = ["--disable-background-networking", "--disable-quic"];
    const browser = await playwright.launch({ executablePath: chromium.path, args });
    atEnd(() => browser.close());
    const failing = ["broken", "silent", "endless"].map((manner) => ({
      path: `/${manner}${SOUND.chat.path}`,
      request: SOUND.chat.request,
      leaves: manner === "endless",
    }));
    for (const [name, options] of FILES) {
      const context = await browser.newContext({ recordHar: { path: join(folder, name), ...options } });
      const page = await context.newPage();
      await page.goto(url);
      for (const step of [...ALL, ...failing]) {
        const isStep = (request) => request.url().endsWith(step.path);
        const ended = page.waitForEvent(ALL.includes(step) ? "requestfinished" : "requestfailed", isStep);
        await Promise.all([ended, page.evaluate(post, step)]);
      }
      await context.close();
    }
  });

  it.each(FILES)("%s gives the text that was sent, and the broken connections", async (name) => {
    const run = await judgeFile(join(folder, name));
    expect([texts(run.results), run.outcomes.slice(4), run.warnings]).toEqual([
      FOUR_TEXTS,
      ["server-error:server", "server-error:server", matching(/abandoned/)],
      [],
    ]);
  });

  it("is found in a folder, and promoted with that text", async () => {
    expect((await results([folder])).results).toHaveLength(3 * 7);
    const { cwd } = await conform(["promote", join(folder, "t.zip"), "--exchange", "1"]);
    const promoted = readFileSync(join(cwd, "cases", readdirSync(join(cwd, "cases"))[0]), "utf8");
    expect(promoted.slice(promoted.indexOf("\nexpect:"))).toContain(TEXT);
  });

  it("gives a clear error where the zip file is cut off or damaged", async () => {
    const bytes = readFileSync(join(folder, "t.zip"));
    const cwd = scratch({
      "cut.zip": bytes.subarray(0, -40),
      "bad.zip": Buffer.from(bytes).fill(0xff, 37, 99),
    });
    for (const name of ["cut.zip", "bad.zip"])
      expect(await conform([name], { cwd })).toMatchObject({
        code: 2,
        stderr: matching(/^conform: cannot read \w+.zip: .*\n$/),
      });
  });
});

describeWith([mitmdump], "what mitmproxy writes", () => {
  const send = (url, body, headers) =>
    fetch(url, { method: "POST", body, headers })
      .then((response) => response.arrayBuffer())
      .catch(() => {});

  /** By the zstd library that mitmproxy brings, with a flush after each line, as a server that streams would. */
  function compress(text) {
    const script = `import sys, zstandard as z
c = z.ZstdCompressor().compressobj()
for line in sys.stdin.buffer: sys.stdout.buffer.write(c.compress(line) + c.flush(z.COMPRESSOBJ_FLUSH_BLOCK))
sys.stdout.buffer.write(c.flush())`;
    return execFileSync(join(dirname(mitmdump.path), "python"), ["-c", script], { input: text });
  }

  it("gives the text that was sent, and the broken connections", async () => {
    const cwd = await throughMitmproxy((await startSoundServer()).url, [], async (url) => {
      for (const { path, request } of ALL) await send(url + path, Buffer.from(JSON.stringify(request)));
      for (const manner of ["silent", "broken"])
        await send(`${url}/${manner}${SOUND.chat.path}`, JSON.stringify(SOUND.chat.request));
    });
    const [flows, archive] = [await judgeFile(join(cwd, "flows")), await judgeFile(join(cwd, "dump.har"))];
    expect([texts(flows.results), texts(archive.results)]).toEqual([FOUR_TEXTS, FOUR_TEXTS]);
    expect([flows.outcomes.slice(4), flows.warnings]).toEqual([Array(2).fill("server-error:server"), []]);
    // Its archive keeps neither the body nor the error of a reply that had begun.
    expect([archive.outcomes.slice(4), archive.warnings]).toEqual([
      ["server-error:server"],
      [matching(/broke off/)],
    ]);
  });

  it("and what record writes is decoded from zstd, and skipped in an unknown encoding", async () => {
    const compressed = ALL.map(({ path, request, reply, type }) => ({
      path,
      type,
      request: compress(JSON.stringify(request)),
      reply: compress(reply),
    }));
    const upstream = await mockServer((request, response) => {
      const { type, reply } = compressed.find(({ path }) => request.url.endsWith(path)) ?? compressed[0];
      const encoding = request.url.startsWith("/lz4") ? "lz4" : "zstd";
      response.writeHead(200, { "content-type": type, "content-encoding": encoding }).end(reply);
    });
    const sendAll = async (url) => {
      for (const { path, request } of compressed)
        await send(url + path, request, { "content-encoding": "zstd" });
      await send(`${url}/lz4${SOUND.chat.path}`, JSON.stringify(SOUND.chat.request));
      await send(url + SOUND.chat.path, compressed[0].request, { "content-encoding": "lz4" });
    };
    const cwd = await throughMitmproxy(upstream.url, [], sendAll);
    const recorder = await startRecorder(["--upstream", upstream.url]);
    await sendAll(recorder.url);
    await recorder.stop();
    const recording = recordingsIn(recorder.folder)[0];
    for (const file of [join(cwd, "flows"), join(cwd, "dump.har"), recording]) {
      const run = await judgeFile(file);
      expect([texts(run.results), run.outcomes.slice(4)], file).toEqual([
        FOUR_TEXTS,
        [matching(/reply's body .*"lz4"/), matching(/request's body .*"lz4"/)],
      ]);
    }
  });

  /** Asks over HTTP/2, and waits until the stream has closed. */
  async function askOverHttp2(url, confdir, path, onResponse = () => {}) {
    const ca = readFileSync(join(confdir, "mitmproxy-ca-cert.pem"));
    const session = connect(url.replace("http:", "https:"), { ca, servername: "localhost" });
    const body = Buffer.from(JSON.stringify(SOUND.chat.request));
    const stream = session.request({ ":method": "POST", ":path": path, "content-length": body.length });
    stream.on("error", () => {}).on("response", () => onResponse(stream));
    stream.resume().end(body);
    await new Promise((resolve) => stream.on("close", resolve));
    // The answer to a ping comes only when all before it has been dealt with.
    await new Promise((resolve) => session.ping(resolve));
    session.close();
  }

  it("blames nobody for a reset between two HTTP/2 connections", async () => {
    const upstream = createSecureServer().on("stream", (stream) => {
      stream.on("error", () => {}).resume();
      stream.on("end", () => stream.close(constants.NGHTTP2_INTERNAL_ERROR));
    });
    await once(upstream.listen(0, "127.0.0.1"), "listening");
    atEnd(() => void upstream.close());
    const address = `https://127.0.0.1:${upstream.address().port}`;
    const cwd = await throughMitmproxy(
      address,
      ["ssl_insecure=true", "upstream_cert=false"],
      async (url, confdir) => {
        const pem = readFileSync(join(confdir, "mitmproxy-ca.pem"));
        upstream.setSecureContext({ key: pem, cert: pem });
        await askOverHttp2(url, confdir, SOUND.chat.path);
      },
    );
    for (const file of ["flows", "dump.har"]) {
      const run = await judgeFile(join(cwd, file));
      expect([run.outcomes, run.results[0].findings[0].message]).toEqual([
        ["server-error:unknown"],
        matching(/reset by client/),
      ]);
    }
  });

  it("knows a reset for the client's where only the client uses HTTP/2", async () => {
    const settings = ["stream_large_bodies=1", "store_streamed_bodies=true"];
    const cwd = await throughMitmproxy((await startSoundServer()).url, settings, (url, confdir) =>
      askOverHttp2(url, confdir, `/endless${SOUND.chat.path}`, (stream) =>
        stream.close(constants.NGHTTP2_INTERNAL_ERROR),
      ),
    );
    expect((await judgeFile(join(cwd, "flows"))).outcomes).toEqual([matching(/abandoned/)]);
  });
});
