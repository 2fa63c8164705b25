// Judging gives way to a recording that grows fast. Here the file grows only while the pause sleeps.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, expect, it } from "vitest";
import { pacedBlocks } from "../../src/cli/judging-pace.ts";
import { cleanUp, scratch } from "../support/cli.js";
import { replaceSleep } from "../support/clock.js";

afterAll(cleanUp);

const BURST = "\n".repeat(100_000);

it.for([
  ["not at all for a file that grows slowly", { start: BURST.slice(1), bursts: 0 }, 0],
  ["until a burst is over", { start: BURST, bursts: 4 }, 250],
  ["for two seconds at most", { start: BURST, bursts: 100 }, 2000],
  ["not at all once the recorder has finished", { start: BURST, bursts: 100, finished: true }, 0],
])("judging pauses %s", async ([, { start, bursts, finished = false }, expectedMs]) => {
  const file = join(scratch({ "r.jsonl": start }), "r.jsonl");
  let [polls, sleptMs] = [0, 0];
  replaceSleep(async (ms) => {
    sleptMs += ms;
    if (polls++ < bursts) appendFileSync(file, BURST);
  });
  const blocks = pacedBlocks(file, () => finished);
  await blocks.next();
  await blocks.return();
  expect(sleptMs).toBe(expectedMs);
});

it("gives what was written during its last rest", async () => {
  const file = join(scratch({ "r.jsonl": "first\n" }), "r.jsonl");
  let finished = false;
  replaceSleep(async () => {
    appendFileSync(file, "last\n");
    finished = true;
  });
  expect(await text(pacedBlocks(file, () => finished))).toBe("first\nlast\n");
});
