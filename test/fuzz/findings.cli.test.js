// What the fuzzer has found, and the limit on nesting.
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { MAX_NESTING, nestsTooDeep, TOO_DEEP } from "../../src/core/nesting.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { parseOutput } from "../../src/formats/parser.ts";
import { brief, cleanUp, scratch } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { completion, mockServer, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { exchangeOfWire, resultsOfFile, throughEverything } from "./judging.js";
import { nested } from "./mutate.js";
import { harOf, logOf, TRAFFIC, wireOf } from "./seeds.js";

afterAll(cleanUp);

const WIRE = wireOf(TRAFFIC);
const [CHAT] = WIRE;

describe("an object with a member named toString", () => {
  const ODD = '{"toString":1}';

  it("gives a bare value no type", () => {
    const tools = [{ name: "post_note", parameters: { properties: { text: { type: JSON.parse(ODD) } } } }];
    const { reply } = parseOutput(builtinFormats.get("qwen3-coder"), noteCall("hi"), { tools });
    expect(reply.calls[0].arguments).toBe('{"text":"hi"}');
  });

  it.each([
    ["server.log", logOf, /(?<="(?:prompt_ms|max_tokens|max_output_tokens)":|"tokens":\[)[\d.]+/g],
    ["a.har", (wire) => JSON.stringify(harOf(wire)), /(?<="time":)\d+/g],
  ])("is no number in %s", async (name, encode, numbers) => {
    const found = await resultsOfFile(join(scratch(), name), encode(WIRE).replace(numbers, ODD));
    expect(found.map(({ reply }) => reply.content)).toEqual(WIRE.map(() => "Posting."));
  });
});

describe("nesting", () => {
  const DEEP = nested(10_000);
  const quoted = (text) => JSON.stringify(text);
  const callWith = (text) =>
    completion({ tool_calls: [{ id: "a", function: { name: "post_note", arguments: text } }] }, "tool_calls");

  it("is counted outside strings, and only in JSON", () => {
    const texts = [
      nested(MAX_NESTING),
      `[${nested(MAX_NESTING)}]`,
      `["\\\\",${DEEP}]`,
      `["\\"${"[".repeat(500)}"]`,
      "[".repeat(500),
    ];
    expect(texts.map(nestsTooDeep)).toEqual([false, true, true, false, false]);
  });

  it("past the limit skips the exchange, wherever it stands and on every API", async () => {
    const inArguments = (text) =>
      text.replaceAll(quoted('{"text":"hi"}'), quoted(DEEP)).replaceAll('{"text":"hi"}', DEEP);
    const wire = WIRE.flatMap((each) => [
      each.with(1, each[1].replace('{"type":"string"}', DEEP)),
      each.with(1, inArguments(each[1])),
      each.with(3, each[3].replace('"id":', `"deep":${DEEP},"id":`)),
      ...(each[2] === "application/json" ? [each.with(3, inArguments(each[3]))] : []),
    ]);
    const cwd = scratch({ "a.har": harOf(wire), "server.log": logOf(wire) });
    const run = await libraryResults(["a.har"], { cwd });
    expect(run.results.map(({ status, reason }) => [status, reason])).toEqual(
      wire.map(() => ["skip", TOO_DEEP]),
    );
    const logged = await resultsOfFile(join(cwd, "server.log"), logOf(wire));
    expect(new Set(logged.map(({ status }) => status))).toEqual(new Set(["skip"]));
  });

  it("up to the limit is judged", () => {
    const text = `{"text":${nested(MAX_NESTING - 2)}}`;
    const result = throughEverything(exchangeOfWire(CHAT.with(3, callWith(text)), noteCall("hi")));
    expect(brief(result)).toContain("arguments-schema:server");
  });

  it("inside a string argument is only text", () => {
    const wire = CHAT.with(1, quoted({ ...NOTE_REQUEST })).with(3, callWith(quoted({ other: DEEP })));
    expect(brief(throughEverything(exchangeOfWire(wire, noteCall("hi"))))).toContain(
      "arguments-schema:server",
    );
  });

  it.each([
    ["qwen3-coder", noteCall(DEEP)],
    ["hermes", `<tool_call>\n{"name": "post_note", "arguments": ${DEEP}}\n</tool_call>`],
  ])("past the limit in a raw output of %s is not held against the model", (_, raw) => {
    const request = quoted(NOTE_REQUEST).replace('{"type":"string"}', '{"type":"object"}');
    const exchange = exchangeOfWire(CHAT.with(1, request).with(3, completion({ content: "Done." })), raw);
    const result = throughEverything({ ...exchange, server: undefined, prompt: undefined });
    expect([result.format, result.findings]).toEqual([_, []]);
  });

  it("past the limit in a live reply skips the case", async () => {
    const { url } = await mockServer((_, response) => response.end(callWith(DEEP)));
    const cwd = scratch({
      "cases/a.json": { version: 1, request: NOTE_REQUEST, expect: { tool_calls: [] } },
    });
    expect((await libraryResults(["--server", url], { cwd })).results).toMatchObject([
      { status: "skip", reason: TOO_DEEP },
    ]);
  });
});
