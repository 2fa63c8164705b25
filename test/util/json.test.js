import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withoutAbsent } from "../../dist/core/request.js";
import { parseAsWritten, parseJson, stringifyJson } from "../../dist/util/json.js";
import { jsonTexts } from "./json-texts.js";

const forAll = (values, check) => fc.assert(fc.property(values, check), { seed: 22, numRuns: 300 });

describe("JSON that is parsed as written", () => {
  test("is written again as it stood", () => {
    forAll(jsonTexts.object, (text) => {
      expect(stringifyJson(parseAsWritten(text))).toBe(text);
    });
  });

  test("has the values that any JSON has", () => {
    expect(parseAsWritten('{ "a" : 1.0, "b" : [ 1e3 ] }')).toMatchObject({ a: 1, b: { 0: 1000 } });
  });

  test("keeps its spelling in a copy, apart from what the copy changes", () => {
    const { gone, ...rest } = parseAsWritten('{"9":1.0,"gone":2.0,"1":3.0,"changed":4.0,"absent":5.0}');
    const copy = withoutAbsent({ ...rest, changed: 6, absent: undefined, added: 7 });
    expect(stringifyJson(copy)).toBe('{"9":1.0,"1":3.0,"changed":6,"added":7}');
  });

  test.each([
    ['{"a":{"x":1.0},"a":{"x":1}}', '{"a":{"x":1}}'],
    ['{"a":{"length":5},"a":[1.0]}', '{"a":[1.0]}'],
    ['{"2":12345678901234567890,"1":0,"2":"s"}', '{"2":"s","1":0}'],
  ])("has the last value of a key that stands twice: %s", (text, written) => {
    expect(stringifyJson(parseAsWritten(text))).toBe(written);
  });
});

describe("any other JSON", () => {
  test("keeps large integers, and no spelling", () => {
    expect(parseJson('{"2":1.0,"1":[12345678901234567890]}')).toEqual({ 1: [12345678901234567890n], 2: 1 });
    expect(parseJson("12345678901234567890")).toBe(12345678901234567890n);
  });

  test("is written as JSON.stringify writes it", () => {
    forAll(fc.tuple(jsonTexts.value, fc.constantFrom(0, 2)), ([text, indent]) => {
      const value = [
        JSON.parse(text),
        undefined,
        { absent: undefined, at: new Date(0) },
        { absent: undefined },
      ];
      expect(stringifyJson(value, indent)).toBe(JSON.stringify(value, null, indent));
    });
  });
});
