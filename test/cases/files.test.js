import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseCase } from "../../src/cases/load.ts";
import { caseToYaml } from "../../src/cases/save.ts";
import { CORPUS_FILES } from "../corpus/corpus.js";
import { inRepo } from "../support/cli.js";

const SAMPLE = readFileSync(inRepo("test/samples/case-v1.yaml"), "utf8");
const HEAD = "version: 1\nrequest:\n  messages: [{role: user, content: Hi}]\n";

it("saves any text and any integer so that they load unchanged", () => {
  const pieces = [
    " ",
    "\n",
    "\n\n",
    "\t",
    "\r",
    "#",
    ": ",
    "- ",
    "---",
    "...",
    '"',
    "'",
    "\\",
    "\0",
    "\x1b",
    "\x85",
    "\u2028",
    "\ufeff",
    "\ud800",
    "😀",
    "a",
    "null",
    "1",
    "<<",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, fc.bigInt({ min: 2n ** 53n }), (output, key, big) => {
      const data = { version: 1, request: { messages: [{ content: output, [key]: big }] }, output };
      expect(parseCase(caseToYaml(data), "case.yaml")).toEqual(data);
    }),
    { seed: 7, numRuns: 1000 },
  );
});

it.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR", (text) => text.replaceAll("\n", "\r")],
  ["an empty field", (text) => `${text}$schema:\n`],
  ["blank lines", (text) => `\n\n${text}\n\n`],
])("reads a case with %s as it reads a clean one", (_, change) => {
  expect(parseCase(change(SAMPLE), "a.yaml")).toEqual(parseCase(SAMPLE, "a.yaml"));
});

it.each([
  [`${HEAD}expcet: {}`, "a.yaml:4:9: expcet: unknown field"],
  [
    `${HEAD}expect:\n  tool_calls:\n    - name: f\n      arguments: '{}'`,
    "a.yaml:7:18: expect.tool_calls.0.arguments: expected an object, not a string of JSON",
  ],
  [HEAD.replace("1", "2"), 'a.yaml:1:10: version: this release reads cases with "version: 1"'],
  ["version: 1\nrequest: {}", "a.yaml:2:10: request.messages: expected a list of messages"],
  [`${HEAD}server_args: [--log-file, /tmp/x]`, 'a.yaml:4:14: server_args: "--log-file" is not allowed'],
  [`${HEAD}output: "open`, "a.yaml:4:14: Missing closing"],
  ["version: 1\nrequest: &r\n  messages: [*r]", "a.yaml:3:14: an alias refers to its own parent"],
  ["", "a.yaml:1:1: expected object"],
])("names the place and the cause in %j", (text, message) => {
  expect(() => parseCase(text, "a.yaml")).toThrow(message);
});

describe("the bundled corpus", () => {
  it("is what `npm run corpus` writes", () => {
    const onDisk = readdirSync(inRepo("cases"), { recursive: true }).filter((name) => name.endsWith(".yaml"));
    // The known faults come from `conform minimize`.
    expect(onDisk.filter((name) => dirname(name) !== "faults")).toHaveLength(CORPUS_FILES.size - 1);
    for (const [path, text] of CORPUS_FILES) expect(readFileSync(inRepo(path), "utf8"), path).toBe(text);
  });

  it("is valid under the JSON Schema, which refuses a misspelt field", async () => {
    const { default: Ajv } = await import("ajv");
    const { parse } = await import("yaml");
    const validate = new Ajv({ strict: false }).compile(
      JSON.parse(CORPUS_FILES.get("schemas/case.schema.json")),
    );
    for (const [path, text] of CORPUS_FILES)
      if (path.startsWith("cases")) expect(validate(parse(text)), path).toBe(true);
    expect(validate(parse(`${HEAD}expcet: {}`))).toBe(false);
  });
});
