// The cap on a folder of recordings holds however late the evidence comes, and however large an exchange is.
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, it } from "vitest";
import { CappedWriter } from "../../src/traffic/recording/capped-writer.ts";
import { RecordingWriter } from "../../src/traffic/recording/writer.ts";
import { scratch } from "../support/cli.js";
import { exchangesIn, recordingsIn } from "../support/traffic.js";

const CAP = 200_000;
const UNANSWERED = {
  startedAt: "2026-01-01T00:00:00.000Z",
  method: "POST",
  path: "/v1/chat/completions",
  response: null,
  ending: "complete",
};
const NUMBERS = Array.from({ length: 40 }, (_, index) => index + 1);

/** Text that the recording cannot store as a repeat of other text. */
const noise = (seed, length) =>
  createHash("shake256", { outputLength: length / 2 })
    .update(seed)
    .digest("hex");

function openFolder() {
  const folder = scratch();
  const openFile = (number) => new RecordingWriter(folder, "http://127.0.0.1:8080", number);
  const writer = new CappedWriter(openFile, 1, CAP);
  return {
    exchange(number, length = 10_000) {
      const messages = [{ role: "user", content: noise(`request ${number}`, length) }];
      const request = { headers: {}, body: Buffer.from(JSON.stringify({ messages })) };
      writer.exchange(number, { ...UNANSWERED, request });
    },
    evidence: (number) => writer.evidence(number, { prompt: noise(`prompt ${number}`, 2000) }),
    size: () =>
      recordingsIn(folder).reduce((sum, name) => sum + statSync(join(folder, basename(name))).size, 0),
    async closeAndList() {
      writer.close();
      const exchanges = await exchangesIn(folder, expect.unreachable);
      return exchanges.map(({ number }) => number).sort((a, b) => a - b);
    },
  };
}

it.each([
  ["in order", NUMBERS],
  ["with the oldest last", NUMBERS.toReversed()],
])("keeps the newest exchanges under the cap when all evidence comes late, %s", async (_, order) => {
  const folder = openFolder();
  for (const number of NUMBERS) folder.exchange(number);
  for (const number of order) folder.evidence(number);
  expect(folder.size()).toBeLessThanOrEqual(CAP);
  const kept = await folder.closeAndList();
  expect(kept).toEqual(NUMBERS.slice(-kept.length));
  expect(kept.length).toBeGreaterThanOrEqual(10);
});

it("makes room for an exchange that is far larger than the others", async () => {
  const folder = openFolder();
  for (const number of NUMBERS) {
    folder.exchange(number, number % 10 === 0 ? 120_000 : undefined);
    folder.evidence(number);
    expect(folder.size()).toBeLessThanOrEqual(CAP);
  }
  expect(await folder.closeAndList()).toContain(40);
});

it("deletes nothing while there is room", async () => {
  const folder = openFolder();
  const few = NUMBERS.slice(0, 10);
  for (const number of few) folder.exchange(number);
  for (const number of few) folder.evidence(number);
  expect(await folder.closeAndList()).toEqual(few);
});
