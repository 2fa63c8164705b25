import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { readTraffic } from "../../src/traffic/importers/traffic-files.ts";
import { brief, cleanUp, conform, results, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { libraryResults } from "../support/library.js";
import { throughMitmproxy } from "../support/mitmproxy.js";
import { build, mitmdump } from "../support/needs.js";
import { scriptedModel, startServer } from "../support/scripted-model.js";
import { copyFinishedLog } from "../support/server-log.js";
import { describeWith } from "../support/suite.js";
import { chatText, completion, mockServer, NOTE_REQUEST, noteCall } from "../support/traffic.js";

afterAll(cleanUp);

const contents = (run) => run.results.map(({ reply, status }) => reply?.content ?? status);
const saying = (...texts) => texts.map((content) => ({ reply: completion({ content }) }));

describe("a HAR file", () => {
  it("gives its chat exchanges and no others, whatever its name, line ends or size", async () => {
    const awkward = `${'}]"\\'.repeat(40_000)}é`;
    const text = har(...saying("One"), { url: "http://example.org/other", reply: "{}" }, ...saying(awkward));
    const run = await results(["."], {
      cwd: scratch({ "export.json": `\ufeff${text.replaceAll("\n", "\r\n")}` }),
    });
    expect([contents(run), run.stderr]).toEqual([["One", awkward], ""]);
  });

  it("gets its own cases, even beside another of the same name", async () => {
    const cwd = scratch({ "a/t.har": har(...saying("One")), "b/t.har": har(...saying("Two")) });
    expect((await conform(["promote", "a", "b"], { cwd })).stdout).toMatch(
      /a-t\.har-1\.yaml\n.*b-t\.har-1\.yaml/,
    );
  });

  it("that was cut off gives its complete exchanges and a warning", async () => {
    const run = await results(["t.har"], {
      cwd: scratch({ "t.har": har(...saying("One", "Two")).slice(0, -40) }),
    });
    expect([contents(run), run.stderr]).toEqual([
      ["One", "error"],
      "warning: t.har is cut off after entry 1\n",
    ]);
  });
});

describeWith([mitmdump, build(9222)], "files that the real mitmproxy wrote", () => {
  it("are judged and promoted, with streamed bodies and __verbose", async () => {
    const model = scriptedModel();
    const { url: server } = await startServer(model.command(build(9222), "--verbose"));
    const cwd = await throughMitmproxy(
      server,
      ["stream_large_bodies=1", "store_streamed_bodies=true"],
      async (url) => {
        const request = await model.cue(url, NOTE_REQUEST, noteCall("  x"));
        for (const stream of [false, true]) await chatText(url, { ...request, stream });
      },
    );
    for (const file of ["flows", "dump.har"]) {
      const run = await libraryResults([file], { cwd });
      expect(
        run.results.map((result) => [
          result.raw,
          result.reply.tool_calls[0].function.arguments,
          brief(result)[0],
        ]),
      ).toEqual([
        [noteCall("  x"), '{"text":" x"}', "arguments-altered:server"],
        [null, '{"text":" x"}', undefined],
      ]);
    }
    await conform(["promote", "flows", "--exchange", "1"], { cwd });
    expect((await libraryResults([], { cwd })).results).toMatchObject([
      { status: "pass", expected: { tool_calls: [{ arguments: { text: "  x" } }] } },
    ]);
  });

  it("are read when compressed, cut off or damaged", async () => {
    const upstream = await mockServer((_, response) =>
      response
        .writeHead(200, { "content-encoding": "gzip" })
        .end(gzipSync(completion({ content: "Squeezed" }))),
    );
    const cwd = await throughMitmproxy(upstream.url, [], async (url) => {
      for (const _ of [1, 2]) await chatText(url, NOTE_REQUEST);
    });
    for (const file of ["flows", "dump.har"])
      expect(contents(await results([file], { cwd }))).toEqual(["Squeezed", "Squeezed"]);
    const bytes = readFileSync(join(cwd, "flows"));
    writeFileSync(join(cwd, "cut"), bytes.subarray(0, -9));
    const run = await results(["cut"], { cwd });
    expect([contents(run), run.stderr]).toEqual([
      ["Squeezed", "error"],
      expect.stringContaining("cut is cut off inside the flow"),
    ]);

    await fc.assert(
      fc.asyncProperty(
        fc.nat(bytes.length - 1),
        fc.constantFrom(...Buffer.from("09:,]}~\0")),
        async (at, byte) => {
          writeFileSync(join(cwd, "bad.flows"), Buffer.from(bytes).fill(byte, at, at + 1));
          try {
            for await (const { request } of readTraffic(join(cwd, "bad.flows"), () => {}))
              expect(request.body.length).toBeGreaterThan(0);
          } catch (error) {
            expect(error.message).toContain("not a mitmproxy flow file");
          }
        },
      ),
      { seed: 5, numRuns: 300 },
    );
  });

  it("name the setting that keeps streamed bodies", async () => {
    const upstream = await mockServer((_, response) => response.end(completion({ content: "Gone" })));
    const cwd = await throughMitmproxy(upstream.url, ["stream_large_bodies=1"], (url) =>
      chatText(url, NOTE_REQUEST),
    );
    expect(await conform(["flows"], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("store_streamed_bodies=true"),
    });
  });
});

for (const number of [6441, 8224, 9222])
  describeWith([build(number)], `the verbose log of build ${number}`, () => {
    it("alone gives each exchange its own request, reply and raw output, and says what it cannot show", async () => {
      const [model, cwd] = [scriptedModel(), scratch()];
      const liveLog = join(cwd, "output.txt");
      const { url } = await startServer(
        model.command(build(number), "--verbose", "--log-file", liveLog, "-np", "4"),
      );
      const words = Array.from({ length: 8 }, (_, index) => `word${index}`);
      const requests = await Promise.all(
        words.map((word) =>
          model.cue(url, { messages: [{ role: "user", content: `Say ${word}.` }] }, `Yes, ${word}.`),
        ),
      );
      await Promise.all(
        requests.map((request, index) =>
          chatText(
            url,
            {},
            { body: JSON.stringify({ ...request, stream: index % 2 === 0 }, null, index < 2 ? 2 : 0) },
          ),
        ),
      );
      const hasAllOutputs = async (copy) =>
        (await Readable.from(readTraffic(copy, () => {})).toArray()).filter(({ raw }) => raw).length ===
        words.length;
      const log = await copyFinishedLog(liveLog, words.length, hasAllOutputs);
      const run = await results([log]);
      expect(
        run.results
          .map(({ title, reply, raw, status }) => [title.slice(4, 9), reply.content, raw, status])
          .sort(),
      ).toEqual(words.map((word) => [word, `Yes, ${word}.`, `Yes, ${word}.`, "pass"]));
      expect(run.stderr).toMatch(/^warning: \S+ a log shows no headers, timing, template or flags[^\n]*\n$/);

      const text = readFileSync(log, "latin1");
      writeFileSync(log, text.slice(0, text.lastIndexOf("next token")), "latin1");
      expect(await results([log])).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("is cut off inside"),
      });
    });
  });

describeWith([build(9222)], "a log that was pasted as text", () => {
  it("gives no raw output where that spoilt a character, and so accuses nobody", async () => {
    const [model, cwd] = [scriptedModel(), scratch()];
    const liveLog = join(cwd, "server.log");
    const { url } = await startServer(model.command(build(9222), "--verbose", "--log-file", liveLog));
    for (const text of ["Tromsø", "Oslo"])
      await chatText(url, { ...(await model.cue(url, NOTE_REQUEST, noteCall(text))), stream: true });
    const hasBothStreams = (copy) => readFileSync(copy, "utf8").match(/stream ended/g)?.length === 2;
    const log = await copyFinishedLog(liveLog, 2, hasBothStreams);
    writeFileSync(log, readFileSync(log, "utf8").replaceAll("\n", "\r\n"));
    expect((await libraryResults([log])).results.map(({ status, raw }) => [status, raw])).toEqual([
      ["pass", null],
      ["pass", noteCall("Oslo")],
    ]);
  });
});
