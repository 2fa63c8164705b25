import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { brief, cleanUp, inRepo, scratch } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build, reference, templates } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { on } from "./support.js";

afterAll(cleanUp);

const FAULTS = {
  8224: {
    "cut-off-stream": "stream-error:server",
    "history-encoded-twice-deepseek": "prompt-mismatch:unknown?",
    "history-encoded-twice-harmony": "prompt-mismatch:unknown?",
    "jinja-string-times": "server-error:unknown",
    "jinja-upper-on-list": "server-error:unknown",
    "last-line-break-lost": "arguments-altered:server",
    "name-with-punctuation": "call-in-content:server",
    "spelt-out-marker": "stream-differs:server",
    "string-becomes-number": "arguments-schema:server",
  },
  9222: {
    "args-before-call-id": "grammar-refuses-format:server",
    "brace-in-answer": "server-error:server",
    "bracket-in-answer": "server-error:server",
    "call-in-unclosed-think": "call-in-reasoning:server",
    "distilled-call-in-content": "call-in-content:server",
    "end-token-fails-call": "server-error:server",
    "end-token-in-answer": "marker-leak:server",
    "escape-kept": "arguments-altered:server",
    "granite-call-in-content": "call-in-content:server",
    "granite-response-wrapper": "expectation:server",
    "jinja-list-as-key": "server-error:unknown",
    "leading-space-lost": "arguments-altered:server",
    "number-forced-to-string": "grammar-refuses-format:server",
    "python-false-kept": "arguments-invalid-json:server",
    "python-tag-in-content": "marker-leak:server",
    "second-call-aborts": "server-error:server",
    "second-invoke-refused": "grammar-refuses-format:server",
    "text-before-call-aborts": "server-error:server",
    "tool-result-refused": "server-error:server",
    "trailing-space-lost": "arguments-altered:server",
  },
};

/** Faults of build 9222 whose templates are in the reference folder's `more-templates`. */
const WITH_MORE_TEMPLATES = {
  "apriel-stream-fails": "stream-error:server",
  "call-id-forced": "grammar-refuses-format:server",
  "jinja-min-missing": "server-error:unknown",
  "jinja-untyped-parameter": "server-error:unknown",
  "laguna-thinking-in-content": "reasoning-in-content:server",
  "minicpm-call-lost": "expectation:unknown",
  "minimax-m3-call-fails": "server-error:server",
  "prompt-in-reasoning": "expectation:server",
  "solar-marker-in-answer": "marker-leak:server",
};

/** Nothing in their findings tells these from other faults. */
const UNNAMED = [
  "cut-off-stream",
  "history-encoded-twice-deepseek",
  "history-encoded-twice-harmony",
  "tool-result-refused",
];

const knownAs = ({ findings }) => [
  ...new Set(findings.flatMap(({ remedies }) => remedies.flatMap(({ params }) => params?.known_as ?? []))),
];

const fileOf = (name) => inRepo("cases/faults", `${name}.yaml`);

async function expectFaults(faults, number, folder) {
  const files = Object.keys(faults).map(fileOf);
  const run = await libraryResults([...files, ...on(number), "--templates", folder]);
  expect(Object.fromEntries(run.results.map((result) => [result.case, brief(result)]))).toEqual(
    Object.fromEntries(
      Object.entries(faults).map(([name, finding]) => [`faults/${name}`, expect.arrayContaining([finding])]),
    ),
  );
  for (const result of run.results) {
    const name = result.case.replace("faults/", "");
    expect([name, knownAs(result)]).toEqual([name, UNNAMED.includes(name) ? [] : [name]]);
  }
}

for (const [number, faults] of Object.entries(FAULTS))
  describeWith([build(number), templates], `the known faults of build ${number}`, () => {
    it("show on it", () => expectFaults(faults, number, templates.path));
  });

describeWith([build(9222), reference], "the known faults of rarer templates", () => {
  it("show on build 9222", () =>
    expectFaults(WITH_MORE_TEMPLATES, 9222, join(reference.path, "more-templates")));
});

describeWith([build(9222)], "a bundled case whose template is missing", () => {
  it("is skipped if it is a known fault, and is an error otherwise", async () => {
    const files = [fileOf("call-id-forced"), inRepo("cases/hermes/one-call.yaml")];
    const run = await libraryResults([...files, ...on(9222), "--templates", scratch()]);
    expect(run.results.map(({ status }) => status)).toEqual(["skip", "error"]);
  });
});
