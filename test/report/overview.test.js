// Naming and comparing columns, and wording a problem.
import { describe, expect, it } from "vitest";
import { readLlamaIdentity } from "../../src/engines/llama-cpp/puppet/identity.ts";
import { nameColumns } from "../../src/report/column-names.ts";
import { StatusTable } from "../../src/report/comparison.ts";
import { sharedWording } from "../../src/report/viewer/data/problems.ts";

const binary = (path, engine) => ({ label: path, args: ["--llama-server", path], engine });
const llama = (version, commit = "3c585b3") =>
  readLlamaIdentity(`version: ${version} (${commit})\nbuilt with GNU`);

describe("a column's name", () => {
  it.for([
    [
      "is the engine and its version",
      [binary("/a/s", llama(8224)), binary("/b/s", llama(9222))],
      ["llama.cpp 8224", "llama.cpp 9222"],
    ],
    [
      "has the path's own part where a build miscounts its number",
      [binary("/x/old/bin/s", llama(188)), binary("/x/new/bin/s", llama(1))],
      ["llama.cpp old", "llama.cpp new"],
    ],
    ["has the commit where there is nothing else", [binary("./s", llama(1))], ["llama.cpp 3c585b3"]],
    [
      "tells two builds of one version apart",
      [binary("cpu/s", llama(9222)), binary("cuda/s", llama(9222))],
      ["llama.cpp 9222 cpu", "llama.cpp 9222 cuda"],
    ],
    [
      "is the user's label",
      [{ label: "mine", args: ["--llama-server", "mine=./s"], engine: llama(9222) }],
      ["mine"],
    ],
    ["is short for results that name no engine", [binary("/x/old/s"), binary("/x/new/s")], ["old", "new"]],
    [
      "is the label where nothing else differs",
      [binary("a/b", llama(1)), binary("b/a", llama(1))],
      ["a/b", "b/a"],
    ],
  ])("%s", ([, columns, names]) => {
    expect([...nameColumns(columns).values()]).toEqual(names);
  });
});

function compare(engines, rows) {
  const columns = Object.entries(engines).map(([label, name]) => ({
    label,
    args: [],
    engine: name && { name },
  }));
  const table = new StatusTable();
  for (const [id, statuses] of Object.entries(rows))
    for (const [at, status] of statuses.entries())
      if (status) table.add({ case: id, target: columns[at].label, status });
  return table
    .compare(columns, new Map())
    .map(({ title, groups }) => [title, ...groups.map(({ words, cases }) => `${words}: ${cases}`)]);
}

describe("comparing columns", () => {
  it("calls a case worse or better only where both have a verdict", () => {
    const rows = {
      a: ["pass", "fail"],
      b: ["fail", "pass"],
      c: ["fail", "fail"],
      d: ["pass", "pass"],
      e: ["pass", "blocked"],
      f: ["skip", "fail"],
      g: ["skip", "blocked"],
      h: [undefined, "fail"],
    };
    expect(compare({ old: "x", new: "x" }, rows)).toEqual([
      ["new against old", "worse: a", "better: b", "failing on both: c", "checked on only one: e,f"],
    ]);
  });

  it("holds a version against its own engine's, and groups what engines disagree on", () => {
    const rows = {
      a: ["pass", "fail", "pass"],
      b: ["pass", "fail", "fail"],
      c: ["fail", "skip", "fail"],
      d: ["skip", "fail", "skip"],
    };
    expect(compare({ x1: "x", y: "y", x2: "x" }, rows)).toEqual([
      ["x2 against x1", "worse: b", "better: ", "failing on both: c"],
      [
        "Where the engines disagree",
        "failing only on y: a",
        "failing only on y and x2: b",
        "failing wherever checked: c",
      ],
    ]);
  });

  it("has nothing to say of columns that share no case", () => {
    expect(
      compare({ reference: undefined, recorded: undefined }, { a: ["fail"], b: [undefined, "pass"] }),
    ).toEqual([]);
  });
});

it("a problem says only what all its findings say", () => {
  expect(sharedWording(["A call to a was left."])).toBe("A call to a was left.");
  expect(sharedWording(["A call to x was left.", "A call to y was left."])).toBe("A call to … was left.");
  expect(sharedWording(["Out of memory", "Bad request"])).toBe("For example: Out of memory");
});
