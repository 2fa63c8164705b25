import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, it } from "vitest";
import { decode as decode1252 } from "windows-1252";
import { findInputs } from "../../src/traffic/input-files.ts";
import { cleanUp, makeLink, scratch } from "../support/cli.js";
import {
  APIS,
  archive,
  argumentOf,
  entry,
  judgeEntries,
  judgeFile,
  outcomesOf,
  SOUND,
  TEXT,
  zstdFrame,
} from "./support.js";

afterAll(cleanUp);

const asLatin1 = (text) => Buffer.from(text).toString("latin1");
const inBase64 = (bytes) => ({ text: bytes.toString("base64"), encoding: "base64" });
const matching = (pattern) => expect.stringMatching(pattern);

describe.each(APIS)("an archive of %s", (api) => {
  const { reply, request } = SOUND[api];
  const size = Buffer.byteLength(reply);
  const half = reply.slice(0, reply.indexOf("\n", reply.length / 3) + 1);

  it("passes as it is, and under a gateway's own path", async () => {
    const run = await judgeEntries([entry(api), entry(api, { path: "/gateway/ask" })]);
    expect([run.outcomes, run.warnings]).toEqual([["pass", "pass"], []]);
    expect(run.results.map(({ detail }) => detail.api)).toEqual([api, api]);
  });

  it("gives the text that was sent, where the exporter misread a body without a charset", async () => {
    const postData = { mimeType: "", text: asLatin1(JSON.stringify(request)) };
    const runs = [
      await judgeEntries([entry(api, { type: "", reply: asLatin1(reply), postData })], "mitmproxy"),
      await judgeEntries([entry(api, { type: "", reply: decode1252(Buffer.from(reply)) })], "WebInspector"),
    ];
    for (const { results } of runs)
      expect(results.map((result) => [result.status, argumentOf(result)])).toEqual([["pass", TEXT]]);
  });

  it.each(["mitmproxy", "WebInspector"])("skips a body of which %s has lost bytes", async (creator) => {
    const lossy = asLatin1(reply).replaceAll("\x9d", "\ufffd");
    const { outcomes } = await judgeEntries([entry(api, { type: "", reply: lossy })], creator);
    expect(outcomes).toEqual([matching(/wrong charset/)]);
  });

  it("keeps garbled characters where the server sent them", async () => {
    const garbled = asLatin1(reply);
    const runs = [
      [{ reply: garbled, type: `${SOUND[api].type}; charset=utf-8` }, "mitmproxy"],
      [{ content: inBase64(Buffer.from(garbled)) }, "mitmproxy"],
      [{ reply: asLatin1(garbled), type: "" }, "mitmproxy"],
      [{ reply: garbled }, "Firefox"],
      [{ reply: garbled }, "Some other exporter"],
    ];
    for (const [changes, creator] of runs)
      expect((await judgeEntries([entry(api, changes)], creator)).outcomes).toEqual([
        matching(/^arguments-schema/),
      ]);
  });

  it("skips what the exporter cut, and not what the server cut or a user edited", async () => {
    const sent = JSON.stringify(request);
    const requestHeaders = { "Content-Length": `${Buffer.byteLength(sent)}` };
    expect(
      await outcomesOf(
        entry(api, { reply: half, content: { size } }),
        entry(api, { requestHeaders, postData: { text: sent.slice(0, 50) } }),
        entry(api, { reply: half, content: { size: Buffer.byteLength(half) } }),
        entry(api, { requestHeaders: { "Content-Length": "9999" }, content: { size: size + 40 } }),
      ),
    ).toEqual([
      matching(/saved only \d+ of the response's .*responseBodyLimit/),
      matching(/saved only 50 of the request's .*requestBodyLimit/),
      matching(/stream-unterminated:server/),
      "pass",
    ]);
  });

  it("reports a broken connection, and blames the server only where the words do", async () => {
    const failing = (_failureText) => entry(api, { reply: undefined, response: { _failureText } });
    expect(
      await outcomesOf(
        ...["INCOMPLETE_CHUNKED_ENCODING", "ABORTED", "FAILED"].map((code) => failing(`net::ERR_${code}`)),
      ),
    ).toEqual(["server-error:server", matching(/abandoned/), matching(/which side.*ERR_FAILED/)]);
  });

  it("says that a body was not saved", async () => {
    const run = await judgeEntries([entry(api, { reply: undefined }), entry(api, { reply: "" })]);
    expect([run.outcomes, run.warnings]).toEqual([
      [],
      [matching(/entry 1: its body was not saved/), matching(/entry 2: .*store_streamed_bodies/)],
    ]);
  });

  it("holds replies decompressed, and requests as their exporter saves them", async () => {
    const requestHeaders = { "Content-Encoding": "zstd" };
    const postData = inBase64(zstdFrame(JSON.stringify(request)));
    expect(
      await outcomesOf(
        entry(api, { headers: { "Content-Encoding": "br" } }),
        entry(api, { headers: { "Content-Encoding": "br" }, content: inBase64(Buffer.from(reply)) }),
        entry(api, { requestHeaders, postData }),
      ),
    ).toEqual(["pass", "pass", "pass"]);
    const decompressed = entry(api, { requestHeaders, reply: asLatin1(reply), type: "" });
    expect((await judgeEntries([decompressed], "mitmproxy")).outcomes).toEqual(["pass"]);
  });

  it("skips a reply that is still compressed, and compressed bytes that were saved as text", async () => {
    expect(
      await outcomesOf(
        entry(api, { headers: { "Content-Encoding": "lz4" }, content: inBase64(gzipSync(reply)) }),
        entry(api, {
          requestHeaders: { "Content-Encoding": "gzip" },
          postData: { text: gzipSync("{}").toString() },
        }),
      ),
    ).toEqual([
      matching(/^The reply's body .*"lz4"/),
      matching(/^The request's body .*did not keep its bytes/),
    ]);
  });
});

it("keeps a U+FEFF inside a body", async () => {
  const reply = SOUND.chat.reply.replace(TEXT, `\ufeff${TEXT}`);
  const { results } = await judgeEntries([entry("chat", { reply })]);
  expect(argumentOf(results[0])).toBe(`\ufeff${TEXT}`);
});

it("names the entry in which an archive's JSON is broken", async () => {
  const text = JSON.stringify(archive([entry("chat"), { edited: 1 }, entry("chat")]));
  const file = join(scratch({ "t.har": text.replace('"edited":1', '"edited":') }), "t.har");
  const { outcomes, warnings } = await judgeFile(file);
  expect([outcomes, warnings]).toEqual([["pass"], [`${file}: it is not valid JSON from entry 2 on`]]);
});

it("leaves alone a text that only has accents", async () => {
  for (const text of ["Zürich", "Fuß…", "CAFÉ™", "«é»"]) {
    const { results } = await judgeEntries([entry("chat", { reply: SOUND.chat.reply.replace(TEXT, text) })]);
    expect(argumentOf(results[0])).toBe(text);
  }
});

it.each([
  ["stream reset by client (INTERNAL_ERROR)", "HTTP/2.0", "HTTP/2.0", /^server-error:unknown$/],
  ["stream reset by client (INTERNAL_ERROR)", "HTTP/1.1", "HTTP/2.0", /^server-error:server$/],
  ["stream reset by client (INTERNAL_ERROR)", "HTTP/2.0", "HTTP/1.1", /abandoned/],
  ["stream reset by client (CANCEL)", "HTTP/2.0", "HTTP/2.0", /which side/],
  ["peer closed connection", "HTTP/2.0", "", /which side/],
  ["Client disconnected.", "HTTP/1.1", "", /abandoned/],
  ["server closed connection", "HTTP/1.1", "", /^server-error:server$/],
  ["Response body exceeds mitmproxy's body_size_limit.", "HTTP/1.1", "", /body_size_limit/],
])("mitmproxy's %j between %s and %j", async (_error, requestVersion, httpVersion, expected) => {
  const failed = entry("chat", { status: 0, reply: "", requestVersion, response: { _error, httpVersion } });
  expect(await outcomesOf(failed)).toEqual([matching(expected)]);
});

describe("other traffic", () => {
  const json = (path, request, body, status = 200) =>
    entry("chat", { path, request, reply: JSON.stringify(body), type: "application/json", status });
  const asking = SOUND.chat.request;

  it("that only looks like a model's is left out, with a count", async () => {
    const run = await judgeEntries([
      json("/api/v1/messages", { channel: "general", text: "hi" }, { id: 7 }, 201),
      json("/api/v1/messages", { messages: [{ to: "+1", text: "hi" }] }, { detail: "down" }, 500),
      json("/responses", { survey: 1 }, {}),
      json("/api/chat/completions", asking, { status: true, task_id: "1" }),
      json("/api/chat/completions", asking, null),
      json("/api/v1/chat/completions", asking, { status: true, task_id: "1" }),
    ]);
    expect([run.outcomes, run.warnings]).toEqual([
      [],
      [
        matching(
          /left out .*: 2 requests to \/api\/v1\/messages, 1 request to \/responses, 2 requests to \/api\/chat\/completions, 1 request/,
        ),
      ],
    ]);
  });

  it("does not hide a model server's odd reply, or its errors", async () => {
    const error = { error: { type: "server_error", message: "No." } };
    expect(
      await outcomesOf(
        json("/v1/chat/completions", asking, { ok: true }),
        json("/api/chat/completions", asking, error),
        json("/v1/messages", {}, error, 400),
        json("/openai/responses", SOUND.responses.request, error, 500),
      ),
    ).toEqual([
      "server-error:server",
      "server-error:server",
      "request-refused:client",
      "server-error:unknown",
    ]);
  });

  it("is counted where it is a model's in another API, and passed over where it asks for no reply", async () => {
    const run = await judgeEntries([
      json("/v1/embeddings", { model: "m", input: "Go." }, { object: "list", data: [] }),
      json("/v1/messages/count_tokens", SOUND.messages.request, { input_tokens: 9 }),
      json("/v1/completions", { model: "m", prompt: "Go." }, { choices: [{ text: "Hi" }] }),
      entry("chat", { path: "/app/ask", request: { question: "Go." } }),
    ]);
    expect([run.outcomes, run.warnings]).toEqual([
      [],
      [matching(/does not know: 1 request to \/v1\/completions, 1 request to \/app\/ask$/)],
    ]);
  });
});

describe("an attached body", () => {
  const attaching = (_file) => entry("chat", { reply: undefined, content: { _file } });

  it("is read from the archive's own folder, and from nowhere else", async () => {
    const { reply } = SOUND.chat;
    const outside = scratch({ "private.dat": reply });
    const names = [
      "bodies/a.dat",
      "../private.dat",
      join(outside, "private.dat"),
      "link.dat",
      "gone.dat",
      "bodies",
    ];
    const root = scratch({
      "private.dat": reply,
      "in/bodies/a.dat": reply,
      "in/t.har": archive(names.map(attaching)),
    });
    makeLink(join(root, "private.dat"), join(root, "in/link.dat"));
    expect((await judgeFile(join(root, "in/t.har"))).outcomes).toEqual([
      "pass",
      ...Array(3).fill(matching(/outside the archive's folder/)),
      matching(/gone.dat.*no such file/),
      matching(/not a file/),
    ]);
  });

  it("is not taken for a case, nor another zip file for traffic", () => {
    const otherZip = Buffer.concat([Buffer.from("PK\x03\x04"), Buffer.alloc(40)]);
    const folder = scratch({
      "t.har": archive([]),
      [`${"a1".repeat(20)}.json`]: {},
      "a.json": {},
      "x.zip": otherZip,
    });
    expect(findInputs([folder])).toEqual({
      cases: [join(folder, "a.json")],
      recordings: [join(folder, "t.har")],
    });
  });
});
