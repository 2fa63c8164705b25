// Naming and comparing columns, and wording a problem.

import { describe, expect, it } from "vitest";
import { readLlamaIdentity } from "../../src/engines/llama-cpp/puppet/identity.ts";
import { nameColumns } from "../../src/report/column-names.ts";
import { StatusTable, summarise } from "../../src/report/comparison.ts";
import { diagnosisLines } from "../../src/report/diagnosis-text.ts";
import { findOwnCommand } from "../../src/report/own-command.ts";
import { countOnTarget, groupProblems, sharedWording } from "../../src/report/viewer/data/problems.ts";
import { findOnlyQuestion, Run } from "../../src/report/viewer/data/run.ts";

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

function comparisonsOf(engines, rows) {
  const columns = Object.entries(engines).map(([label, name]) => ({
    label,
    args: [],
    engine: name && { name },
  }));
  const table = new StatusTable();
  for (const [id, statuses] of Object.entries(rows))
    for (const [at, status] of statuses.entries())
      if (status) table.add({ case: id, target: columns[at].label, status });
  return table.compare(columns, new Map());
}

const compare = (engines, rows) =>
  comparisonsOf(engines, rows).map(({ title, groups }) => [
    title,
    ...groups.map(({ words, cases }) => `${words}: ${cases}`),
  ]);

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
        "checked on only one: c,d",
      ],
    ]);
  });

  it.for([
    ["y", { a: ["fail", "skip"] }, "no case was checked on both"],
    ["y", { a: ["skip", "error"] }, "no case was checked on both"],
    ["x", { a: ["error", "fail"] }, "no case was checked on both"],
    ["y", { a: ["fail", "skip"], b: ["pass", "pass"] }, "nowhere"],
    ["y", { a: ["fail", "fail"] }, undefined],
  ])("claims agreement with %s only where both have a verdict: %j", ([second, rows, summary]) => {
    expect(comparisonsOf({ one: "x", two: second }, rows).map(summarise)).toEqual([summary]);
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

/** A run on `old` and `new`. A cell is a status, or how the result has the one fault. */
function runOf(rows) {
  const fault = { rule: "prompt-mismatch", layer: "template", message: "It differs." };
  const cells = {
    warned: { status: "pass", faults: [{ ...fault, severity: "warning" }] },
    fail: { status: "fail", faults: [{ ...fault, severity: "error" }] },
    known: { status: "fail", baseline: "known", faults: [{ ...fault, severity: "error", known: true }] },
  };
  const columns = ["old", "new"].map((label) => ({ label, args: [] }));
  const entries = rows.flatMap((row, id) =>
    row.map((cell, at) => ({
      case: `${id}`,
      target: columns[at].label,
      tags: [],
      ...(cells[cell] ?? { status: cell, faults: [] }),
    })),
  );
  return new Run(entries, columns);
}

it.for([
  [[["fail", "fail"]], "1 on old"],
  [[["pass", "fail"]], "0 on old"],
  [[["skip", "fail"]], "not checked on old"],
  [
    [
      ["error", "fail"],
      ["pass", "fail"],
    ],
    "0 on old (1 not checked)",
  ],
  [[["known", "fail"]], "1 on old as known to fail"],
  [[["warned", "fail"]], "1 on old as a warning"],
])("a problem's count for a column that a filter hides is the true one: %j", ([rows, words]) => {
  const run = runOf(rows);
  const [problem] = groupProblems(run, run.matching({ target: "new" }));
  expect(countOnTarget(run, groupProblems(run, run.entries), problem, "old", "old")).toBe(words);
});

it("a group of cases can be seen on any column", () => {
  const run = runOf([
    ["fail", "pass"],
    ["pass", "pass"],
  ]);
  expect(run.matching({ group: "better-1" })).toMatchObject([{ case: "0", target: "old" }]);
  expect(run.matching({ group: "better-1", target: "new" })).toMatchObject([{ case: "0", target: "new" }]);
});

it("the page opens on its one failure, unless a part of the run could not run", () => {
  expect(
    findOnlyQuestion(
      runOf([
        ["pass", "fail"],
        ["pass", "pass"],
      ]),
    ),
  ).toMatchObject({ case: "0", target: "new" });
  expect(
    findOnlyQuestion(
      runOf([
        ["error", "fail"],
        ["error", "pass"],
      ]),
    ),
  ).toBeUndefined();
});

it.for([
  ["/src/conform/bin/conform.js", "node bin/conform.js"],
  ["/opt/conform/bin/conform.js", "node /opt/conform/bin/conform.js"],
  ["/home/someone/conform/bin/conform.js", "node ~/conform/bin/conform.js"],
  ["/src/conform/node_modules/.bin/conform", "npx conform"],
  ["/usr/local/bin/conform", "conform"],
  ["/usr/lib/node_modules/llama-conform/bin/conform.js", "conform"],
  ["/src/conform/my-script.js", "conform"],
])("started as %s, the commands begin with %s", ([script, words]) => {
  expect(findOwnCommand(script, "/src/conform").join(" ").replaceAll("\\", "/")).toBe(words);
});

it("the terminal obeys nothing in the note on an ability", () => {
  const lineFor = (note) => {
    const abilities = [{ name: "cache", state: "unchecked", note }];
    return diagnosisLines({
      checks: [{ subject: "pi", verdict: "works", findings: [], abilities }],
      notes: [],
    })[1];
  };
  expect(lineFor("no \u001b[2Jslot")).toBe("  Not checked: the prompt cache (no \\u001b[2Jslot).");
  expect(lineFor("no slot")).toBe("  Not checked: the prompt cache (no slot).");
});
