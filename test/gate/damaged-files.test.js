// A file that has lost a part never passes, and the rest of it is judged.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { mergeResults } from "../../src/replay/merge.ts";
import { run } from "../../src/replay/run.ts";
import { appendAttached } from "../../src/traffic/recording/attached.ts";
import { archive, entry } from "../imports/support.js";
import { cleanUp, inRepo, scratch } from "../support/cli.js";

afterAll(cleanUp);

const RECORDING = readFileSync(inRepo("test/samples/recording-v1.jsonl"), "utf8");
const LINES = RECORDING.trimEnd().split("\n");
const WITHOUT_LAST_LINE = LINES.slice(0, -1).join("\n");
const HAR = JSON.stringify(archive([entry("chat"), entry("chat")]));

const saved = (name, text) => join(scratch({ [name]: text }), name);
const unrun = ({ results }) => results.filter(({ status }) => status === "error");

it.each([
  ["a recording whose last line is cut", "t.jsonl", RECORDING.slice(0, -20), /t.jsonl:\d+: .*cut off/],
  ["a recording without its last line", "t.jsonl", WITHOUT_LAST_LINE, /ends before the evidence/],
  ["a recording with a damaged line", "t.jsonl", LINES.toSpliced(1, 0, '{"ty').join("\n"), /t.jsonl:2: /],
  ["an archive that is cut", "t.har", HAR.slice(0, -40), /cut off after entry 1/],
  ["an archive whose JSON is broken", "t.har", HAR.replace('},{"request', '},,{"request'), /from entry 2/],
])("%s is judged as far as it goes, and exits with 2", async (_, name, text, reason) => {
  const outcome = await run({ paths: [saved(name, text)] });
  expect(outcome.exitCode).toBe(2);
  expect(unrun(outcome)).toMatchObject([
    { case: name, target: "recorded", reason: expect.stringMatching(reason) },
  ]);
  expect(outcome.results[0].attempts).not.toEqual([]);
});

it.each([
  ["a whole recording", "t.jsonl", RECORDING],
  ["one as Windows saves it, without a last line end", "t.jsonl", `\ufeff${LINES.join("\r\n\r\n")}`],
  ["one of a program that writes no evidence", "t.jsonl", LINES.slice(0, 2).join("\n")],
  ["a whole archive", "t.har", HAR],
])("%s is not taken for damaged", async (_, name, text) => {
  const warnings = [];
  const outcome = await run({ paths: [saved(name, text)], warn: (message) => warnings.push(message) });
  expect([unrun(outcome), warnings]).toEqual([[], []]);
});

it("raw output that was attached makes up for lost evidence", async () => {
  const file = saved("t.jsonl", `${WITHOUT_LAST_LINE}\n`);
  appendAttached(file, JSON.parse(LINES.at(-1)).exchange, { raw: { text: "Done.", source: "log" } });
  expect(unrun(await run({ paths: [file] }))).toEqual([]);
});

it("no baseline lets a cut file through, and shards merge to the same results", async () => {
  const paths = [saved("t.har", HAR.slice(0, -40))];
  const older = '{ "version": 2, "failures": [], "passes": [] }';
  const baseline = saved("b.json", older);
  const shards = ["1.json", "2.json"].map((name) => join(scratch({}), name));
  expect((await run({ paths, baseline, updateBaseline: true })).exitCode).toBe(2);
  expect(readFileSync(baseline, "utf8")).toBe(older);
  expect((await run({ paths, baseline })).exitCode).toBe(2);

  for (const [at, json] of shards.entries()) await run({ paths, json, shard: `${at + 1}/2` });
  expect(mergeResults(shards).results.map(({ status }) => status)).toEqual(["pass", "error"]);
});
