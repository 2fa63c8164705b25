// A stranger's case can neither hang a run, reach the network, nor write outside the output folder.
import { readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { noteCase, onBuild } from "../support/cases.js";
import { cleanUp, conform, results, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { completion, mockServer, NOTE_REQUEST } from "../support/traffic.js";

afterAll(cleanUp);

const withSchema = (text, said) =>
  noteCase(said, {
    request: {
      ...NOTE_REQUEST,
      tools: [
        {
          type: "function",
          function: { name: "post_note", parameters: { type: "object", properties: { text } } },
        },
      ],
    },
  });

async function refusal(files, prepare) {
  const cwd = scratch(files);
  prepare?.(cwd);
  const { code, stderr } = await conform([], { cwd });
  expect([code, stderr]).toEqual([2, expect.not.stringMatching(/^\s+at /m)]);
  return stderr;
}

it("refuses an alias bomb", async () => {
  const levels = Array.from(
    { length: 12 },
    (_, at) => `  a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`,
  );
  const bomb = ["version: 1", "request:", "  a0: &a0 [x]", ...levels].join("\n");
  expect(await refusal({ "cases/a.yaml": bomb })).toMatch(/a.yaml: .*alias/);
});

it.for([250, 20_000])("refuses a case that is nested %i levels deep", async (depth) => {
  const deep = `version: 1\nrequest: {a: ${"[".repeat(depth)}${"]".repeat(depth)}}`;
  expect(await refusal({ "cases/a.yaml": deep })).toMatch(
    /a.yaml:2:\d+: it is nested over the limit of 200 levels/,
  );
});

it("refuses a file past the limit without reading it", async () => {
  const grow = (cwd) => truncateSync(join(cwd, "cases/a.yaml"), 3 * 2 ** 30);
  expect(await refusal({ "cases/a.yaml": "" }, grow)).toMatch(/a.yaml: it is larger than the limit of 64 MB/);
});

it("refuses a flag that would read or write a file, and runs no tag as code", async () => {
  const flagged = noteCase("x", { server_args: ["--log-file", "x"] });
  expect(await refusal({ "cases/a.json": flagged })).toMatch(/"--log-file" is not allowed/);
  expect(await refusal({ "cases/a.yaml": "version: !!js/function 'function () { return 1 }'" })).toMatch(
    /a.yaml:1:\d+: version/,
  );
});

it("gives up on a runaway pattern", async () => {
  const data = withSchema({ type: "string", pattern: "^(a+)+$" }, `${"a".repeat(80)}!`);
  const run = await results([], { cwd: scratch({ "cases/a.json": data }) });
  expect(run.results[0].status).toBe("pass");
});

it("keeps what it promotes and exports inside the output folder, whatever the id", async () => {
  const cwd = scratch({
    "work/cases/a.json": noteCase("x", { id: "../../../escaped", expect: { content: "y" } }),
    "work/..x.har": har({ reply: completion({ content: "Hi" }) }),
  });
  const work = join(cwd, "work");
  for (const args of [
    ["promote", "..x.har", "--out", "out"],
    ["export", "cases/a.json", "--templates", "cases"],
    [],
  ])
    await conform(args, { cwd: work });
  expect(readdirSync(cwd)).toEqual(["work"]);
  expect(readdirSync(join(work, "out"))).toEqual(["x.har-1.yaml"]);
});

describeWith([build(9222)], "a remote $ref and a remote image", () => {
  it("are fetched neither by conform nor by the puppet's server", async () => {
    const asked = [];
    const { url } = await mockServer((request, response) => response.end(`${asked.push(request.url)}`));
    const image = { role: "user", content: [{ type: "image_url", image_url: { url: `${url}/a.png` } }] };
    const cwd = scratch({
      "cases/a.json": withSchema({ $ref: `${url}/schema.json` }, "x"),
      "cases/b.json": noteCase("x", { request: { ...NOTE_REQUEST, messages: [image] } }),
    });
    const statuses = async (args) => (await results(args, { cwd })).results.map(({ status }) => status);
    expect([...(await statuses([])), ...(await statuses(onBuild(9222)))]).not.toContain("error");
    expect(asked).toEqual([]);
  });
});
