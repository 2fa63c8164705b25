// What the manual promises to programs must stay. Anything may be added, and what it does not show may change.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, inRepo, scratch } from "../support/cli.js";
import { completion, mockServer, NOTE_REQUEST } from "../support/traffic.js";

afterAll(cleanUp);

const read = (path) => readFileSync(inRepo(path), "utf8");
const PROMISED = JSON.parse(read("test/samples/interface.json"));
const missing = (wanted, present) => wanted.filter((name) => !present.includes(name));

/** The path of each member, and that of a plain value also with its type. */
function membersOf(value, path = "") {
  if (Array.isArray(value)) return [path, ...value.flatMap((item) => membersOf(item, `${path}[]`))];
  if (value === null || typeof value !== "object")
    return [path, `${path}: ${value === null ? "null" : typeof value}`];
  return [path, ...Object.entries(value).flatMap(([key, item]) => membersOf(item, `${path}.${key}`))];
}

async function resultMembers() {
  const { url } = await mockServer((_, response) => response.end(completion({ content: "Hi" })));
  const cwd = scratch({
    "cases/a.json": noteCase("x", { title: "T", tags: ["t"], source: "s", expect: { content: "y" } }),
    "live/b.json": { version: 1, request: { messages: NOTE_REQUEST.messages }, expect: { content: "y" } },
    "known.json": {
      version: 1,
      failures: [{ case: "cases/a", target: "reference", rules: ["expectation", "empty-reply"] }],
    },
  });
  const runs = [
    ["cases", inRepo("test/samples/recording-v1.jsonl"), "--baseline", "known.json", "--shard", "1/1"],
    ["live", "--server", url, "--model", "m"],
  ];
  const members = [];
  for (const args of runs) {
    await conform([...args, "--json", "out.json"], { cwd });
    members.push(...membersOf(JSON.parse(readFileSync(join(cwd, "out.json"), "utf8"))));
  }
  return members;
}

it.for(Object.entries(PROMISED.exports))(
  "%s has the exports that the manual shows",
  async ([name, exports]) => {
    expect(missing(exports, Object.keys(await import(name)))).toEqual([]);
    expect(missing(exports, read("docs/reference/library.md").match(/\w+/g))).toEqual([]);
  },
);

// Another test holds that page to the help.
it.for(Object.entries(PROMISED.flags))(
  "conform %s keeps its flags, and shows an example",
  ([command, flags]) => {
    const help = read("docs/reference/commands.md")
      .split(/^## conform /m)
      .find((section) => section.startsWith(`${command}\n`));
    expect(missing(flags, help.match(/(?<=^ +)--[\w-]+/gm))).toEqual([]);
    expect(help).toMatch(/^Examples:\n +\S/m);
  },
);

it("--json has the fields that the manual shows", async () => {
  expect(missing(PROMISED.results, await resultMembers())).toEqual([]);
  const names = PROMISED.results.flatMap((member) =>
    member.replace(/(?<=\.reply)\..*|:.*/, "").match(/\w+/g),
  );
  expect(missing(names, read("docs/reference/file-formats.md").match(/\w+/g))).toEqual([]);
});
