import { expect, it } from "vitest";
import { diffIndentation, diffReply } from "../../src/assert/diff.ts";
import { parseJson } from "../../src/util/json.ts";

const reply = (more) => ({ content: "", reasoning: "", calls: [], finishReason: "stop", ...more });
const calls = (...pairs) =>
  reply({ calls: pairs.map(([name, text]) => ({ id: "x", name, arguments: text })) });
const diffArguments = (expected, actual) =>
  diffReply({ tool_calls: [{ name: "f", arguments: parseJson(expected) }] }, calls(["f", actual]));

it.each([
  ['{"a":1,"b":[true,null]}', '{ "b": [true, null],\n"a": 1.0 }'],
  ['{"a":"é"}', '{"a":"\\u00e9"}'],
  ['{"a":1000000000000000000000}', '{"a":1e21}'],
])("%s equals %s", (expected, actual) => {
  expect(diffArguments(expected, actual)).toEqual([]);
});

it.each([
  ['{"a":1}', '{"a":"1"}', { path: "tool_calls[0].arguments.a", expected: 1, actual: "1" }],
  [
    '{"a":[{"b c":"  x"}]}',
    '{"a":[{"b c":" x"}]}',
    { path: 'tool_calls[0].arguments.a[0]["b c"]', expected: "  x", actual: " x", offset: 1 },
  ],
  [
    '{"a":9007199254740993}',
    '{"a":9007199254740992}',
    { path: "tool_calls[0].arguments.a", expected: 9007199254740993n, actual: 9007199254740992n },
  ],
  ['{"a":null}', "{}", { path: "tool_calls[0].arguments.a", expected: null }],
  ["{}", '{"constructor":1}', { path: "tool_calls[0].arguments.constructor", actual: 1 }],
  [
    '{"a":"😀"}',
    '{"a":"😁"}',
    { path: "tool_calls[0].arguments.a", expected: "😀", actual: "😁", offset: 0 },
  ],
  ["{}", "{", { path: "tool_calls[0].arguments", expected: {}, actual: "{" }],
])("%s differs from %s", (expected, actual, difference) => {
  expect(diffArguments(expected, actual)).toEqual([difference]);
});

it("does not let one missing call mark the later ones", () => {
  const tool_calls = ["a", "b", "c"].map((name) => ({ name, arguments: {} }));
  expect(diffReply({ tool_calls }, calls(["b", "{}"], ["c", "{}"]))).toEqual([
    { path: "tool_calls[0]", expected: tool_calls[0] },
  ]);
});

it("looks for equal calls across 256 edits, and past that pairs them in order", () => {
  const pathsAfterLosing = (lost) => {
    const tool_calls = Array.from({ length: lost + 1 }, (_, a) => ({ name: "f", arguments: { a } }));
    return diffReply({ tool_calls }, calls(["f", `{"a":${lost}}`])).map(({ path }) => path);
  };
  const wholeCalls = (from, count) => Array.from({ length: count }, (_, at) => `tool_calls[${from + at}]`);
  expect(pathsAfterLosing(256)).toEqual(wholeCalls(0, 256));
  expect(pathsAfterLosing(257)).toEqual(["tool_calls[0].arguments.a", ...wholeCalls(1, 257)]);
});

it("pairs the thousands of calls of a looping model in order, when all are altered and the last is lost", () => {
  const numbers = Array.from({ length: 4000 }, (_, index) => index);
  const tool_calls = numbers.map((number) => ({ name: "f", arguments: { a: ` ${number}` } }));
  const altered = numbers.slice(0, -1);
  expect(diffReply({ tool_calls }, calls(...altered.map((number) => ["f", `{"a":"${number}"}`])))).toEqual([
    ...altered.map((at) => ({
      path: `tool_calls[${at}].arguments.a`,
      expected: ` ${at}`,
      actual: `${at}`,
      offset: 0,
    })),
    { path: "tool_calls[3999]", expected: tool_calls[3999] },
  ]);
});

it("checks only what is stated, and takes absent, null and empty alike", () => {
  expect(diffReply({ tool_calls: [{ name: "f" }] }, { ...calls(["f", '{"a":1}']), content: "Hi" })).toEqual(
    [],
  );
  expect(diffReply({ content: null, reasoning_content: "", tool_calls: null }, reply())).toEqual([]);
  expect(diffReply({ content: null }, reply({ content: "Hi" }))).toEqual([
    { path: "content", expected: "", actual: "Hi", offset: 0 },
  ]);
});

it("keeps outer whitespace out of the differences, and notes only lost indentation", () => {
  const indented = { content: "\n  code\n" };
  expect(diffReply(indented, reply({ content: "code" }))).toEqual([]);
  expect(diffIndentation(indented, reply({ content: "  code" }))).toEqual([]);
  expect(diffIndentation(indented, reply({ content: "code" }))).toHaveLength(1);
});
