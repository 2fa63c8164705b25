import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, expect, it } from "vitest";
import { record, run } from "../../dist/index.js";
import { cleanUp, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { chatText, exchangesIn, mockServer, NOTE_REQUEST } from "../support/traffic.js";

afterAll(cleanUp);

const ERROR = JSON.stringify({
  error: { message: "Nobody is called tulip or dummy, and post_note is no tool" },
});
const KEYS = [
  ["authorization", "Bearer tulip", 401, "called 00000 or dummy"],
  ["x-api-key", "tulip", 403, "called 00000 or dummy"],
  ["authorization", "Bearer dummy", 401, "called tulip or dummy"],
  ["authorization", "Bearer tulip", 429, "called 00000 or dummy"],
  ["authorization", "Bearer tulip", 500, "called 00000 or dummy"],
  // The request's own tool has that name.
  ["authorization", "Bearer post_note", 500, "and post_note is no tool"],
  ["authorization", "Bearer post_note", 401, "and 000000000 is no tool"],
];

it.each(KEYS)("with %s: %s, a recorded %i says %j", async (name, value, status, said) => {
  const { url } = await mockServer((_, response) => response.writeHead(status).end(ERROR));
  const traffic = await record({ upstream: url, out: scratch() });
  const request = { method: "POST", headers: { [name]: value }, body: JSON.stringify(NOTE_REQUEST) };
  const received = await (await fetch(`${traffic.url}/v1/chat/completions`, request)).text();
  await traffic.stop();
  expect(received).toBe(ERROR);
  expect(readFileSync(traffic.file, "utf8")).toContain(said);
});

it.each([
  ["tulip", Buffer.from(ERROR.replace("tulip", "00000"))],
  ["crocus", gzipSync(ERROR)],
])("with the key %s, a compressed error is unpacked only if it repeats that", async (key, stored) => {
  const compressed = { "content-encoding": "gzip" };
  const { url } = await mockServer((_, response) => response.writeHead(401, compressed).end(gzipSync(ERROR)));
  const out = scratch();
  const traffic = await record({ upstream: url, out });
  const received = await chatText(traffic.url, NOTE_REQUEST, { headers: { "x-api-key": key } });
  await traffic.stop();
  expect(received).toBe(ERROR);
  const [{ response }] = await exchangesIn(out);
  expect(Buffer.from(response.body)).toEqual(stored);
  const { results } = await run({ paths: [out] });
  expect(results[0].attempts[0].error.message).toMatch(/^Nobody is called/);
});

it.each(KEYS)("with %s: %s, an imported %i says %j", async (name, value, status, said) => {
  const archive = JSON.parse(har({ request: NOTE_REQUEST, reply: ERROR, status }));
  archive.log.entries[0].request.headers = [{ name, value }];
  const { results } = await run({ paths: [join(scratch({ "a.har": archive }), "a.har")] });
  expect(results[0].attempts[0].error.message).toContain(said);
});
