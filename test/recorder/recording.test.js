// Reading recordings that are large, unfinished or hostile.
import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { nextExchangeNumber } from "../../src/traffic/recording/numbering.ts";
import { exchangesIn as exchangesInBlocks } from "../../src/traffic/recording/reader.ts";
import { RecordingWriter, storable } from "../../src/traffic/recording/writer.ts";
import { cleanUp, scratch } from "../support/cli.js";
import { exchangesIn } from "../support/traffic.js";

afterAll(cleanUp);

const wire = (body) => ({
  startedAt: "",
  method: "POST",
  path: "/v1/chat/completions",
  request: { headers: {}, body: Buffer.from(body) },
  response: null,
  ending: "complete",
});
const line = (record) => `${JSON.stringify(record)}\n`;
const HEADER = line({ type: "recording", version: 1 });
function exchangeLine(number, parts) {
  const { startedAt, ...rest } = wire("");
  const request = { headers: {}, body: { id: number, oldest: Math.max(0, number - 1), parts } };
  return line({ type: "exchange", number, started_at: "", ...rest, request });
}

it.each([
  ["one exchange's evidence comes last", (number) => line({ type: "evidence", exchange: number }), 1],
  ["no evidence comes", () => "", 0],
])("does not hold a whole file in memory when %s", async (_, evidence, firstGiven) => {
  const [size, count] = [2 ** 20, 90];
  let read = 0;
  async function* blocks() {
    yield Buffer.from(HEADER + exchangeLine(0, ["x".repeat(size)]));
    for (read = 1; read < count; read++)
      yield Buffer.from(exchangeLine(read, [[read - 1, 0, size]]) + evidence(read));
    yield Buffer.from(evidence(0));
  }
  const given = [];
  for await (const { number, rawMissing } of exchangesInBlocks("day.jsonl", blocks(), expect.unreachable))
    given.push({ number, early: read < count, whole: !rawMissing });
  expect([given[0].number, given[0].early, given.length]).toEqual([firstGiven, true, count]);
  expect(given.filter(({ whole }) => whole)).toHaveLength(firstGiven * count);
});

it("refuses a text that copies itself past the limit, and reads on", async () => {
  const bomb = Array.from({ length: 200 }, () => [0, 0, 2 ** 20]);
  const lines = [exchangeLine(0, ["x".repeat(2 ** 20)]), exchangeLine(1, bomb), exchangeLine(2, ["fine"])];
  const warnings = [];
  const exchanges = await exchangesIn(scratch({ "a.jsonl": HEADER + lines.join("") }), (text) =>
    warnings.push(text),
  );
  expect([exchanges.map(({ number }) => number), warnings]).toEqual([
    [0, 2],
    [expect.stringMatching(/a\.jsonl:3: .*over 128 million characters/)],
  ]);
});

it("reads the same with a BOM, CRLF, blank lines and no last line break", async () => {
  const text = HEADER + exchangeLine(0, ["é"]) + exchangeLine(1, [[0, 0, 1]]);
  const read = (saved) => exchangesIn(scratch({ "a.jsonl": saved }), expect.unreachable);
  const clean = await read(text);
  expect(clean).toHaveLength(2);
  expect(await read(`\ufeff${text.trim().replaceAll("\n", "\r\n\r\n")}`)).toEqual(clean);
});

it("gives each exchange its own server, however many there have been", async () => {
  const folder = scratch();
  const writer = new RecordingWriter(folder, "", 1);
  const builds = Array.from({ length: 700 }, (_, index) => (index % 2 ? 0 : index % 600));
  for (const [index, build] of builds.entries()) {
    writer.exchange(index, wire("{}"));
    writer.evidence(index, storable({ server: { props: { build } } }));
  }
  writer.close();
  expect((await exchangesIn(folder)).map(({ server }) => server?.props.build)).toEqual(builds);
});

it("numbers on from a file whose last exchange lies far from its end", async () => {
  const folder = scratch({
    "b.jsonl": HEADER + exchangeLine(3, []),
    "a.jsonl": HEADER + exchangeLine(41, []),
  });
  appendFileSync(
    join(folder, "a.jsonl"),
    line({ type: "evidence", exchange: 41, raw_missing: "x".repeat(3e6) }),
  );
  expect(await nextExchangeNumber(folder)).toBe(42);
});

it("stores a turn in little more than what is new in it, also among other conversations", async () => {
  const folder = scratch();
  const writer = new RecordingWriter(folder, "", 1);
  const histories = ["a", "b", "c"].map((name) => [name.repeat(20_000)]);
  const sent = Array.from({ length: 300 }, (_, turn) => {
    histories[turn % 3].push(`😀${turn}`.repeat(100));
    return JSON.stringify({ messages: histories[turn % 3], tools: "t".repeat(5000) });
  });
  for (const [number, body] of sent.entries()) writer.exchange(number, wire(body));
  writer.close();
  expect((await exchangesIn(folder)).map(({ request }) => `${request.body}`)).toEqual(sent);
  expect(statSync(writer.path).size).toBeLessThan(3 * 25_000 + 300 * 1100);
});
