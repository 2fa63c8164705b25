import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { findInputs, readExchanges } from "../../src/traffic/input-files.ts";
import { cleanUp, inRepo, makeLink, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { completion } from "../support/traffic.js";

afterAll(cleanUp);

describe("links in a folder of cases", () => {
  function casesWith(links, paths = ["cases"]) {
    const root = scratch({ "cases/v2/a.yaml": "", "more/b.yaml": "", "last/c.yaml": "", "package.json": "" });
    for (const [link, target] of Object.entries(links)) makeLink(target, join(root, link));
    return findInputs(paths.map((path) => join(root, path))).cases.map((file) => relative(root, file));
  }

  it("lead into other folders, and on from there", () => {
    expect(casesWith({ "cases/team": "../more", "more/next": "../last", "last/back": "../more" })).toEqual([
      "cases/v2/a.yaml",
      "cases/team/b.yaml",
      "cases/team/next/c.yaml",
    ]);
  });

  it("give no case twice, and leave it the path without links", () => {
    const links = { "cases/latest": "v2", "cases/self": ".", "cases/up": "..", "cases/team": "../more" };
    expect(casesWith(links, ["cases", "more"])).toEqual(["cases/v2/a.yaml", "more/b.yaml"]);
  });

  it.each([
    ["x.yaml", "gone.yaml"],
    ["x.jsonl", "gone.jsonl"],
    ["team", "../gone"],
    ["llama.cpp", "../gone"],
    ["loop", "loop"],
  ])("are an error where %s leads nowhere", (name, target) => {
    expect(() => casesWith({ [`cases/${name}`]: target })).toThrow(`${name} is a link to ${target}, which`);
  });

  it("may lead nowhere if they cannot hide a case", () => {
    expect(casesWith({ "cases/README.md": "gone", "cases/.#a.yaml": "gone" })).toEqual(["cases/v2/a.yaml"]);
  });
});

describe.each([
  ["little-endian", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["big-endian", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
])("in %s UTF-16", (_, encode) => {
  const HAR = har({ reply: completion({ content: "Fine." }) });

  it.each([
    ["server.log", "build: 1\r\nsrv  log_server_r: request: POST /v1/chat/completions\r\n"],
    ["traffic.har", HAR],
    ["traffic.json", HAR],
    ["dump", "12:4:type;4:http;}"],
    ["x.jsonl", readFileSync(inRepo("test/samples/recording-v1.jsonl"), "utf8")],
  ])("%s is refused by its encoding, named or in a folder", async (name, text) => {
    const folder = scratch({ [name]: encode(text) });
    for (const path of [folder, join(folder, name)])
      await expect(readExchanges(findInputs([path]).recordings, () => {}).next()).rejects.toThrow(
        `${name}: it is UTF-16 text`,
      );
  });

  it("a file that is no traffic is skipped", () => {
    expect(findInputs([scratch({ "notes.txt": encode("Notes") })])).toEqual({ cases: [], recordings: [] });
  });
});

it.each([
  ["server.log", "build: 1\r\nsrv  log_server_r: request: POST /v1/chat/completions\r\n"],
  ["traffic.har", har({ reply: completion({ content: "Fine." }) })],
  ["x.jsonl", readFileSync(inRepo("test/samples/recording-v1.jsonl"), "utf8")],
])("%s in UTF-16 without a byte order mark is refused for not being UTF-8", async (name, text) => {
  const path = join(scratch({ [name]: Buffer.from(text, "utf16le") }), name);
  const read = async () => readExchanges(findInputs([path]).recordings, () => {}).next();
  await expect(read()).rejects.toThrow(/ in UTF-8/);
});
