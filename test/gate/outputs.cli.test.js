// JUnit and Markdown, read back by other people's parsers.
import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { afterAll, beforeAll, expect, it } from "vitest";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, makeLink, scratch } from "../support/cli.js";
import { python } from "../support/needs.js";
import { describeWith } from "../support/suite.js";

afterAll(cleanUp);

const AWKWARD = "a|b `c` <img src=x> ]]> &amp; [l](javascript:x) @team \\| \u001b[31m\u0000\uffff\nnext";
let cwd;
let run;

beforeAll(async () => {
  const wrong = (id) => noteCase("x", { id, output: AWKWARD, expect: { content: "other" } });
  cwd = scratch({
    "cases/1.json": noteCase("fine", { id: "fine" }),
    "cases/2.json": wrong(AWKWARD),
    "cases/3.json": wrong("known"),
    "cases/4.json": noteCase("x", { id: "live", output: undefined }),
    "cases/5.json": noteCase("x", { id: "lost", format: undefined, template: "../t.jinja" }),
    "known.json": {
      version: 1,
      failures: ["known", "fine"].map((id) => ({ case: id, target: "reference", rules: ["expectation"] })),
    },
  });
  run = await conform(["--junit", "j.xml", "--markdown", "m.md", "--baseline", "known.json"], { cwd });
});

it("the terminal obeys nothing in a model's text", () => {
  expect(run.stdout).toContain("\\u001b[31m");
  expect(run.stdout).not.toMatch(/[^\P{Cc}\n]/u);
});

it("Markdown keeps that text in its cell, as text", () => {
  const html = marked.parse(readFileSync(join(cwd, "m.md"), "utf8"));
  const tags = new Set(html.match(/(?<=<)\w+/g));
  expect([...tags].sort()).toEqual(["code", "h2", "h3", "table", "tbody", "td", "th", "thead", "tr"]);
  expect(html).toContain("1 new failure, 1 could not run</h2>");
  const cells = /Failed<\/h3>.*?<tbody>(.*?)<\/tbody>/s.exec(html)[1].match(/<td>.*<\/td>/g);
  expect(cells).toHaveLength(5);
  expect(cells[0]).toMatch(/^<td><code>a\|b `c` &lt;img src=x&gt; .*@team .*\\nnext<\/code><\/td>$/);
  expect(cells[3]).toBe("<td><code>&quot;other&quot;</code></td>");
  expect(html).toMatch(/Could not run.*lies outside.*Fixed since the baseline.*fine/s);
});

it("Markdown fits a pull request comment, however much fails", async () => {
  const long = (at) => noteCase("x", { id: `${at}`.padEnd(300, "|"), expect: { content: "|".repeat(999) } });
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`cases/${at}.json`, long(at)]));
  const big = await conform(["--markdown", "m.md"], { cwd: scratch(files) });
  const text = readFileSync(join(big.cwd, "m.md"), "utf8");
  expect(text).toMatch(/300 failures.*And 2\d\d more/s);
  expect(text.length).toBeLessThan(65_536);
});

it("writes through a link, and never over a case", async () => {
  const folder = scratch({ "cases/a.json": noteCase("x"), "real.md": "old" });
  makeLink("real.md", join(folder, "link.md"));
  await conform(["--markdown", "link.md"], { cwd: folder });
  expect([readlinkSync(join(folder, "link.md")), readFileSync(join(folder, "real.md"), "utf8")]).toEqual([
    "real.md",
    expect.stringContaining("no failure"),
  ]);
  for (const flag of ["--markdown", "--json"])
    expect((await conform([flag, "cases/a.json"], { cwd: folder })).stderr).toContain(
      "is an input of this run",
    );
});

describeWith([python], "JUnit", () => {
  it("is well-formed XML, in which only what fails the run has failed", () => {
    const script = `import json, xml.etree.ElementTree as E
root = E.parse("j.xml").getroot()
print(json.dumps([root.attrib, [[case.get("name"), *[child.tag for child in case]] for case in root.iter("testcase")]]))`;
    const [totals, cases] = JSON.parse(execFileSync(python.path, ["-c", script], { cwd }));
    expect(totals).toMatchObject({ tests: "5", failures: "1", errors: "1" });
    expect(cases).toEqual([
      ["fine"],
      [AWKWARD.replace("\u001b", "\\u001b").replace("\u0000\uffff", "\\u0000\\uffff"), "failure"],
      ["known", "skipped"],
      ["live", "skipped"],
      ["lost", "error"],
    ]);
  });

  const readElements = () => {
    const script = `import json, xml.etree.ElementTree as E
print(json.dumps([{"tag": each.tag, "text": each.text, "attributes": each.attrib} for each in E.parse("j.xml").iter()]))`;
    return JSON.parse(execFileSync(python.path, ["-c", script], { cwd }));
  };

  it("has times, and only the attributes that Jenkins' schema allows", () => {
    const elements = readElements();
    const names = elements.map(
      ({ tag, attributes }) => `${tag}: ${Object.keys(attributes).sort().join(" ")}`,
    );
    expect([...new Set(names)]).toEqual([
      "testsuites: errors failures name tests time",
      "testsuite: errors failures name skipped tests time",
      "testcase: classname name time",
      "failure: message type",
      "skipped: message",
      "error: message",
    ]);
    for (const { attributes } of elements.filter(({ tag }) => tag.startsWith("test")))
      expect(attributes.time).toMatch(/^\d+\.\d{3}$/);
    expect(elements[1].attributes.skipped).toBe("2");
  });

  it("gives each reason as the element's text too, which is all that GitLab shows", () => {
    const outcomes = readElements().filter(({ tag }) => tag === "skipped" || tag === "error");
    expect(outcomes.map(({ text }) => text)).toEqual([
      expect.stringMatching(/^The baseline lists this failure.*expectation.*File: cases.3.json$/s),
      expect.stringContaining("output"),
      expect.stringContaining("lies outside"),
    ]);
    for (const { text, attributes } of outcomes) expect(text).toContain(attributes.message);
  });
});
