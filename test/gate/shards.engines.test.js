import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { noteCase, onBuild } from "../support/cases.js";
import { cleanUp, conform, inRepo, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { completion } from "../support/traffic.js";

afterAll(cleanUp);

async function wholeAndMerged(cwd, args, count) {
  const outputs = (name) => ["--json", `${name}.json`, "--junit", `${name}.xml`, "--markdown", `${name}.md`];
  const read = (name) =>
    ["json", "xml", "md"].map((kind) =>
      readFileSync(join(cwd, `${name}.${kind}`), "utf8").replace(/ time="[\d.]+"/g, ""),
    );
  const whole = await conform([...args, ...outputs("whole")], { cwd });
  const shards = Array.from({ length: count }, (_, at) => `${count - at}`);
  for (const index of shards)
    await conform([...args, "--shard", `${index}/${count}`, "--json", `${index}.json`], { cwd });
  const merged = await conform(["merge", ...shards.map((index) => `${index}.json`), ...outputs("merged")], {
    cwd,
  });
  return [
    [whole.code, whole.stdout, ...read("whole")],
    [merged.code, merged.stdout, ...read("merged")],
  ];
}

describe("shards", () => {
  it("merge to the bytes of one run, with a fault followed from one shard into another", async () => {
    const broken = { id: "a", type: "function", function: { name: "list_alarms", arguments: "{" } };
    const messages = [
      { role: "user", content: "Go." },
      { role: "assistant", tool_calls: [broken] },
      { role: "tool", tool_call_id: "a", content: "No." },
    ];
    const cwd = scratch({
      "traffic.har": har(
        { reply: completion({ tool_calls: [broken] }, "tool_calls") },
        { messages, status: 500, reply: '{"error":{"message":"Failed to parse tool call arguments"}}' },
      ),
    });
    const [whole, merged] = await wholeAndMerged(cwd, [inRepo("cases/glm"), "traffic.har"], 3);
    expect(merged).toEqual(whole);
    expect(JSON.parse(merged[2]).results.at(-1).findings[0].caused_by.case).toBe("traffic.har#1");
  });

  it("may be empty, but not missing or doubled", async () => {
    const cwd = scratch({ "cases/a.json": noteCase("a"), "other.json": {} });
    const said = async (...args) => {
      const { code, stderr } = await conform(args, { cwd });
      return `${code} ${stderr}`;
    };
    for (const index of [1, 2])
      expect(await said("--shard", `${index}/2`, "--json", `${index}.json`)).toBe("0 ");
    await said("--json", "all.json");
    expect(await said("merge", "1.json")).toMatch(/^2 .*shard 2\/2 .* is missing/);
    expect(await said("merge", "1.json", "1.json", "2.json")).toMatch(/^2 .*both shard 1\/2/);
    expect(await said("merge", "1.json", "2.json", "all.json")).toMatch(
      /^2 .*cases\/a on reference is in two/,
    );
    await said("cases/a.json", inRepo("cases/glm/one-call.yaml"), "--shard", "2/2", "--json", "more.json");
    expect(await said("merge", "1.json", "more.json")).toMatch(/^2 .*shards of different sets of cases/);
    expect(await said("merge", "other.json")).toMatch(/^2 .*other.json is no results file/);
    expect(await said("--shard", "0/2")).toMatch(/^2 .*I from 1 to N/);
  });

  it("results of version 1 merge whole", async () => {
    const sample = inRepo("test/samples/results-v1.json");
    const { cwd } = await conform(["merge", sample, "--json", "out.json"]);
    const resultsIn = (path) => JSON.parse(readFileSync(path, "utf8")).results;
    expect(resultsIn(join(cwd, "out.json"))).toEqual(resultsIn(sample));
  });
});

describeWith([build(8224), build(9222)], "shards on real builds", () => {
  const files = Object.fromEntries(
    ["one", " two", "three"].map((text, at) => [`cases/${at}.json`, noteCase(text)]),
  );

  it("give the verdicts and the cuts of one run", async () => {
    const [whole, merged] = await wholeAndMerged(scratch(files), onBuild(9222), 2);
    const lasting = ([code, , json, ...rest]) => [
      code,
      JSON.parse(json).results.map(({ case: id, findings, detail }) => [
        id,
        findings,
        detail?.streams.map((steps) => steps?.map(({ calls }) => calls)),
      ]),
      rest,
    ];
    expect(lasting(merged)).toEqual(lasting(whole));
    expect(merged[0]).toBe(1);
  });

  it("join a matrix of builds into one table", async () => {
    const cwd = scratch(files);
    for (const number of [8224, 9222])
      await conform([...onBuild(number), "--json", `${number}.json`], { cwd });
    const { stdout } = await conform(["merge", "8224.json", "9222.json"], { cwd });
    expect(stdout).toMatch(/8224 +3 passed\n9222 +1 failed, 2 passed/);
  });
});
