// Judging gives way to a recording that grows fast. Here the file grows only while the pause sleeps.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { pauseUnderLoad, Tail } from "../../src/replay/tail.ts";
import { cleanUp, inRepo, scratch } from "../support/cli.js";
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
  await pauseUnderLoad(file, () => finished)();
  expect(sleptMs).toBe(expectedMs);
});

it("takes no exchange from a recording until the pause is over", async () => {
  const file = join(
    scratch({ "r.jsonl": readFileSync(inRepo("test/samples/recording-v1.jsonl")) }),
    "r.jsonl",
  );
  const events = [];
  const take = async (exchanges) => {
    for await (const _ of exchanges) events.push("exchange");
  };
  const pause = async () => {
    await new Promise(setImmediate);
    events.push("pause over");
  };
  const tail = new Tail(file, take, () => {}, pause);
  await tail.advance();
  await tail.end();
  expect(events.slice(0, 2)).toEqual(["pause over", "exchange"]);
});
