import { linkSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it, vi } from "vitest";
import { checkPaths } from "../../src/replay/output-paths.ts";
import { noteCase } from "../support/cases.js";
import { cleanUp, conform, inRepo, makeLink, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { completion } from "../support/traffic.js";

afterAll(cleanUp);

const RECORDING = readFileSync(inRepo("test/samples/recording-v1.jsonl"), "utf8");
const RESULTS = readFileSync(inRepo("test/samples/results-v1.json"), "utf8");
const HAR = har({ reply: completion({ content: "Fine." }) });
const LOG = "srv  log_server_r: request: POST /v1/chat/completions\n";

const writingOver = (name, content, replaceable) => () =>
  checkPaths([join(scratch({ [name]: content }), name)], [], replaceable);

describe("a file that the run does not read", () => {
  it.each([
    ["x.jsonl", "traffic", RECORDING],
    ["x.bak", "traffic", RECORDING],
    ["x.har", "traffic", HAR],
    ["x.json", "traffic", HAR],
    ["x.flows", "traffic", "12:4:type;4:http;}"],
    ["x.log", "traffic", LOG],
    ["wide.log", "traffic", Buffer.from(`\ufeff${LOG}`, "utf16le")],
    ["x.json", "a case", noteCase("x")],
    ["broken.yaml", "a case", "version: 1\nrequest:\n  messages: [\n"],
    ["x.json", "a minimized case", noteCase("x", { tags: ["minimized"] })],
    ["x.jinja", "a chat template", "{{ messages }}"],
    ["x.gguf", "a model", "GGUF"],
  ])("%s is kept, since it holds %s", (name, kind, content) => {
    expect(writingOver(name, content)).toThrow(`${name} holds ${kind},`);
  });

  it.each([
    ["empty.har", ""],
    ["empty.jsonl", ""],
    ["summary", "Text of an earlier step\n"],
    ["results.json", RESULTS],
    ["results.jsonl", RESULTS],
    ["baseline.json", readFileSync(inRepo("test/samples/baseline-v1.json"))],
    ["junit.xml", `<?xml version="1.0"?>\n<failure>\n${LOG}</failure>`],
    ["x.jinja", "{{ messages }}", "a chat template"],
    ["x.min.yaml", noteCase("x"), "a minimized case"],
  ])("%s may be replaced", (name, content, replaceable) => {
    expect(writingOver(name, content, replaceable)).not.toThrow();
  });

  it("may be replaced if it is the job summary, whatever it quotes", () => {
    const summary = join(scratch({ summary: LOG }), "summary");
    vi.stubEnv("GITHUB_STEP_SUMMARY", summary);
    expect(() => checkPaths([summary], [])).not.toThrow();
    vi.unstubAllEnvs();
  });
});

it("sees through links to files and to folders", () => {
  const folder = scratch({ "real/input": "text", "case.yaml": noteCase("x") });
  const at = (name) => join(folder, name);
  makeLink("real", at("linked"));
  makeLink("real/input", at("soft"));
  makeLink("case.yaml", at("summary.md"));
  linkSync(at("real/input"), at("hard"));
  for (const output of ["linked/input", "soft", "hard"])
    expect(() => checkPaths([at(output)], [at("real/input")])).toThrow("is an input");
  expect(() => checkPaths([at("real/input")], [at("soft")])).toThrow("is an input");
  expect(() => checkPaths([at("real/new/a"), at("linked/new/a")], [])).toThrow("another of its outputs");
  expect(() => checkPaths([at("summary.md")], [])).toThrow("holds a case");
});

const FILES = {
  "cases/a.json": JSON.stringify(noteCase("x", { template: "own.txt" })),
  "cases/own.txt": "{{ messages }}",
  "other.yaml": JSON.stringify(noteCase("y")),
  "recordings/x.jsonl": RECORDING,
  "traffic.har": HAR,
  "results.json": RESULTS,
  "rules.yaml": "rules:\n",
  "p.mjs": "export const parse = () => ({ content: 'wrong' });",
};

it.each([
  "--json recordings/x.jsonl",
  "--markdown traffic.har",
  "--html cases/own.txt",
  "--config rules.yaml --junit rules.yaml",
  "--parser p.mjs --json p.mjs",
  "--update-baseline --baseline other.yaml",
  "merge results.json --html traffic.har",
  "template cases/own.txt --out recordings/x.jsonl",
  "template cases/own.txt --out cases/own.txt",
  "export cases/a.json --as curl --out other.yaml",
  "export cases/a.json --as cpp --out cases/own.txt",
  "minimize cases/a.json --parser p.mjs --out other.yaml",
])("conform %s is refused, and the file stays", async (line) => {
  const args = line.split(" ");
  const output = args.at(-1);
  const { code, stderr, cwd } = await conform(args, { cwd: scratch(FILES) });
  expect([code, readFileSync(join(cwd, output), "utf8")]).toEqual([2, FILES[output]]);
  expect(stderr).toMatch(new RegExp(`${output} (holds|is an input)`));
});

it("minimize replaces its own earlier output", async () => {
  const cwd = scratch(FILES);
  const minimize = () =>
    conform(["minimize", "other.yaml", "--parser", "p.mjs", "--out", "small.json"], { cwd });
  expect([(await minimize()).code, (await minimize()).code]).toEqual([0, 0]);
});

it("a bundle replaces an earlier one, unless the input is a link into it", async () => {
  const cwd = scratch(FILES);
  const exportOf = (file) => conform(["export", file, "--out", "out"], { cwd });
  expect((await exportOf("other.yaml")).code).toBe(0);
  makeLink("out/case.yaml", join(cwd, "link.yaml"));
  expect((await exportOf("link.yaml")).stderr).toContain("case.yaml is an input");
  expect((await exportOf("other.yaml")).code).toBe(0);
});
