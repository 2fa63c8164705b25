// How results are packed into the page.
import { randomBytes } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { textIn } from "../../dist/report/page/block.js";
import { PageStore } from "../../dist/report/page/store.js";
import { parseJson } from "../../dist/util/json.js";

const resultOf = (status, messages, more) => ({
  case: "c",
  target: "t",
  status,
  tags: [],
  findings: [],
  attempts: [],
  detail: {
    api: "chat",
    request: { messages },
    prompt: messages.map(({ content }) => content).join("\n"),
    streams: [],
  },
  ...more,
});
const noise = (bytes) => ({
  role: "user",
  content: randomBytes(bytes).toString("hex").replace(/.{80}/g, "$&\n"),
});

function pack(results, budget) {
  const blocks = new Map();
  const store = new PageStore((id, bytes) => blocks.set(id, bytes), budget);
  const entries = results.map((result) => store.add(result));
  store.finish();
  const read = ([id, index]) => parseJson(textIn(JSON.parse(gunzipSync(blocks.get(id))), index));
  return { entries, read, size: [...blocks.values()].reduce((sum, { length }) => sum + length, 0) };
}

it("keeps a history that every request repeats about once, and gives each back exactly", () => {
  const messages = Array.from({ length: 100 }, () => noise(1000));
  const results = messages.map((_, turn) =>
    resultOf("pass", messages.slice(0, turn + 1), { expected: { n: 2n ** 60n } }),
  );
  const { entries, read, size } = pack(results);
  // The requests and prompts hold 10 MB of noise, of which 0.1 MB is new.
  expect(size).toBeLessThan(400_000);
  for (const turn of [0, 57, 99]) expect(read(entries[turn].detail)).toEqual(results[turn].detail);
  expect(read(entries[99].result).expected.n).toBe(2n ** 60n);
});

it("still has room for a late failure when passes have used up theirs", () => {
  const results = [...Array(12).fill("pass"), "fail"].map((status) => resultOf(status, [noise(300_000)]));
  const room = { results: 1e5, details: 1e5 };
  const { entries, read, size } = pack(results, { failures: room, others: room });
  expect(entries[11].detail).toBe("dropped");
  expect(read(entries[11].result).status).toBe("pass");
  expect(read(entries[12].detail)).toEqual(results[12].detail);
  expect(size).toBeLessThan(3e6);
});
