// One part of a schema that cannot be used leaves the rest checked, is named, and accuses nobody.
import { expect, it, onTestFinished, vi } from "vitest";
import { withTimeLimit } from "../../src/assert/schema-check/patterns.ts";
import { judged, replyCalling, verdict } from "./verdict.js";

const DRAFT_4 = "http://json-schema.org/draft-04/schema#";
const REMOTE = { $ref: "https://example.invalid/city.json" };
const FOREIGN = { pattern: "^(?>a)++$" };

const objectWith = (a, more) => ({ type: "object", properties: { a, count: { type: "integer" } }, ...more });
const toolWith = (parameters) => ({ type: "function", function: { name: "f", parameters } });

function findingsOn(parameters, args) {
  const { findings } = judged(replyCalling({ name: "f", arguments: args }), {
    request: { tools: [toolWith(parameters)] },
  });
  return findings.map(({ rule, params }) => `${rule}: ${params.parts ?? params.problem}`);
}

it.each([
  ["a pattern with flags", objectWith({ pattern: "(?i)^leiden$" }), "LEIDEN", "Delft"],
  ["Python's named group", objectWith({ pattern: "^(?P<n>\\d+)$" }), "12", "x"],
  ["an old id", objectWith({ id: "#a", type: "string" }, { id: "urn:tool" }), "x", 1],
  ["draft 4's bounds", objectWith({ minimum: 0, exclusiveMinimum: true }, { $schema: DRAFT_4 }), 1, 0],
  ["nullable without a type", objectWith({ nullable: true, enum: ["x"] }), null, "y"],
])("checks %s", (_, schema, sound, wrong) => {
  expect(findingsOn(schema, { a: sound, count: 1 })).toEqual([]);
  expect(findingsOn(schema, { a: wrong })).toEqual([
    expect.stringMatching(/^arguments-schema: arguments\.a /),
  ]);
});

it.each([
  ["a pattern that JavaScript refuses", FOREIGN, "the pattern ^(?>a)++$"],
  ["one that it would misread", { pattern: "\\Aa+!\\Z" }, "the pattern \\Aa+!\\Z"],
  ["a runaway pattern", { pattern: "^(a+)+$" }, "the slow pattern ^(a+)+$"],
  ["a remote reference", REMOTE, `the reference ${REMOTE.$ref}`],
  ["a reference to nothing", { $ref: "#/$defs/gone" }, "the reference #/$defs/gone"],
  ["an empty enum", { enum: [] }, "the keyword enum"],
  ["such a part under not", { not: FOREIGN }, "the pattern ^(?>a)++$"],
  [
    "two of them under oneOf",
    { oneOf: [FOREIGN, REMOTE] },
    `the pattern ^(?>a)++$,the reference ${REMOTE.$ref}`,
  ],
])("names %s, and checks the rest", (_, part, named) => {
  const [schema, a] = [objectWith(part), `${"a".repeat(40)}!`];
  const unchecked = `schema-unchecked: ${named}`;
  expect(findingsOn(schema, { a, count: 1 })).toEqual([unchecked]);
  expect(findingsOn(schema, { a, count: "1" })).toEqual([
    "arguments-schema: arguments.count must be integer",
    unchecked,
  ]);
  expect(findingsOn(schema, { count: 1 })).toEqual([]);
});

it("does not take a pattern for slow when the machine gave it no time", () => {
  const cpuUsage = vi.spyOn(process, "cpuUsage").mockReturnValue({ user: 0, system: 0 });
  onTestFinished(() => cpuUsage.mockRestore());
  let tries = 0;
  function heldUpOnce() {
    if (++tries === 1) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    return "done";
  }
  expect(withTimeLimit(heldUpOnce)).toBe("done");
});

it("does not mind members that a remote schema may declare", () => {
  expect(findingsOn({ ...REMOTE, unevaluatedProperties: false }, { a: 1 })).toEqual([
    `schema-unchecked: the reference ${REMOTE.$ref}`,
  ]);
});

it("checks the valid parts of an invalid schema", () => {
  const schema = objectWith({ type: "str" });
  const invalid = expect.stringMatching(/^invalid-tool-schema/);
  expect(findingsOn(schema, { a: "x", count: 1 })).toEqual([invalid]);
  expect(findingsOn(schema, { a: "x", count: "1" })).toEqual([
    invalid,
    "arguments-schema: arguments.count must be integer",
  ]);
});

it("says so where nothing could be checked", () => {
  expect(findingsOn({ $ref: "#" }, {})).toEqual(["schema-unchecked: the whole schema"]);
});

it("does the same for an answer's format, and only warns", () => {
  const request = {
    tools: undefined,
    response_format: { type: "json_schema", json_schema: { schema: objectWith(REMOTE) } },
  };
  const on = (answer) => verdict({ content: JSON.stringify(answer) }, { request });
  expect(on({ count: 1 })).toEqual(["pass"]);
  expect(on({ a: 1 })).toEqual(["pass", expect.stringMatching(/^schema-unchecked/)]);
  expect(on({ count: "1" })).toEqual(["fail", "response-format-ignored:server"]);
});

it("holds a call against all tools of its name", () => {
  const tools = [{ required: ["a"] }, { required: ["b"] }].map(toolWith);
  const on = (args) => verdict(replyCalling({ name: "f", arguments: args }), { request: { tools } });
  expect(on({ b: 1 })).toEqual(["pass"]);
  expect(on({ c: 1 })).toEqual(["fail", "arguments-schema:unknown"]);
});
