// A green run has checked something, and the exit code, toConform, JUnit and Markdown agree.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { toConform } from "../../src/testing/matcher.ts";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, results, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { completion, mockServer, NOTE_REQUEST } from "../support/traffic.js";

afterAll(cleanUp);

const GOOD = { reply: completion({ content: "Hi" }) };
const EMPTY = completion({ content: "" }, "length");
const answering = (status) => ({ status, reply: '{"error":{"message":"No"}}' });
const NO_OUTPUT = { version: 1, request: NOTE_REQUEST };

async function outputsOf(args, cwd) {
  const { code } = await conform([...args, "--junit", "out.xml", "--markdown", "out.md"], { cwd });
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  return [
    code,
    /<(failure|error)\b/.exec(read("out.xml"))?.[1] ?? "green",
    /conform: (\S+)/.exec(read("out.md"))[1],
  ];
}

const [PASSES, FAILS, UNCHECKED] = [
  [0, "green", "✅"],
  [1, "failure", "❌"],
  [2, "error", "⚠️"],
];

it.each([
  ["a good reply", [GOOD], PASSES, true],
  ["a 400", [answering(400)], FAILS, false],
  ["a 400 and a 401", [answering(400), answering(401)], FAILS, false],
  ["a 401", [answering(401)], UNCHECKED, "throws"],
  ["a good reply and a 429", [GOOD, answering(429)], UNCHECKED, "throws"],
  ["a reply that a limit left empty", [{ reply: EMPTY }], UNCHECKED, "throws"],
])("traffic with %s", async (_, exchanges, outputs, conforms) => {
  const cwd = scratch({ "a.har": har(...exchanges) });
  expect(await outputsOf(["a.har"], cwd)).toEqual(outputs);
  const matched = toConform(join(cwd, "a.har")).then(
    ({ pass }) => pass,
    () => "throws",
  );
  expect(await matched).toBe(conforms);
});

it("is not green when every case is skipped, except in a shard, for which merge decides", async () => {
  const cwd = scratch({ "cases/a.json": NO_OUTPUT, "cases/b.json": noteCase("x") });
  expect(await outputsOf(["cases/a.json"], cwd)).toEqual(UNCHECKED);
  expect((await conform(["cases/a.json", "--bisect-skip"], { cwd })).code).toBe(125);
  for (const [index, name] of ["1/2", "2/2"].entries())
    expect((await conform(["--shard", name, "--json", `${index}.json`], { cwd })).code).toBe(0);
  expect(await outputsOf(["merge", "0.json", "1.json"], cwd)).toEqual(PASSES);
  await conform(["cases/a.json", "--shard", "1/1", "--json", "only.json"], { cwd });
  expect(await outputsOf(["merge", "only.json"], cwd)).toEqual(UNCHECKED);
});

it("fails when a pass of the baseline is no longer checked, until the baseline is updated", async () => {
  const passes = ["cases/a", "cases/b"].map((id) => ({ case: id, target: "reference" }));
  const cwd = scratch({
    "cases/a.json": NO_OUTPUT,
    "cases/b.json": noteCase("x"),
    "known.json": { version: 2, failures: [], passes },
  });
  const gate = ["--baseline", "known.json"];
  expect(await outputsOf(gate, cwd)).toEqual(FAILS);
  const updated = await results([...gate, "--update-baseline"], { cwd });
  expect([updated.code, ...updated.results.map(({ baseline }) => baseline)]).toEqual([0, "lost", undefined]);
  expect(updated.stdout).toMatch(/LOST .*\n +cases\/a on reference/);
  expect(await outputsOf(gate, cwd)).toEqual(PASSES);
});

it.each([
  ["is written by a run that checked everything", [answering(400)], [0, true]],
  ["is not written by a run that could not", [answering(400), answering(429)], [2, false]],
])("a baseline %s", async (_, exchanges, outcome) => {
  const cwd = scratch({ "a.har": har(...exchanges) });
  const { code } = await conform(["a.har", "--baseline", "known.json", "--update-baseline"], { cwd });
  expect([code, existsSync(join(cwd, "known.json"))]).toEqual(outcome);
});

it.each([
  ["empty, at a token limit", EMPTY],
  ["one word, at a token limit", completion({ content: "The" }, "length")],
])("does not pass a live server whose every reply is %s", async (_, reply) => {
  const { url } = await mockServer((request, response) =>
    request.url === "/v1/chat/completions" ? response.end(reply) : response.writeHead(404).end(),
  );
  const run = await results(["--server", url, "--model", "m", "--no-stream"]);
  expect([run.code, ...new Set(run.results.map(({ status }) => status))]).toEqual([2, "skip"]);
});
