// A seeded fuzzer for the parsers that we wrote. CONFORM_FUZZ_RUNS makes it longer, and CONFORM_FUZZ_SEED another.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { loadCase } from "../../src/cases/load.ts";
import { declaredTools } from "../../src/core/request.ts";
import { STATUSES } from "../../src/core/result.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { parseOutput } from "../../src/formats/parser.ts";
import { isObject } from "../../src/util/json.ts";
import { splitIntoChunks } from "../../src/util/text.ts";
import { call, TRAIN, toolsNamed } from "../corpus/tools.js";
import { FORMATS_WITH_CASES, WRITERS, write } from "../corpus/writers.js";
import { cleanUp, inRepo, scratch } from "../support/cli.js";
import { exchangeOfWire, resultsOfFile, throughEverything } from "./judging.js";
import { damagedText, damagedValue, jsonText, RUNS, TIME_LIMIT_MS } from "./mutate.js";
import { flowsOf, harOf, logOf, RAW, TRAFFIC, tnetstring, wireOf } from "./seeds.js";

afterAll(cleanUp);

const LONG = { timeout: TIME_LIMIT_MS };

function soundOutputs(id) {
  if (FORMATS_WITH_CASES.includes(id))
    return readdirSync(inRepo("cases", id))
      .filter((name) => /call|typed|nested|code/.test(name))
      .map((name) => loadCase(inRepo("cases", id, name)));
  const seeds = call("order_seeds", { address: { floor: 3 }, packets: [{ count: 2, plant: "kale" }] });
  const reasoning = WRITERS[id].think && "Both.";
  const { output } = write(WRITERS[id], { reasoning, content: "Sure.", calls: [TRAIN, seeds] });
  return [{ output, request: { tools: toolsNamed([TRAIN.name, seeds.name]) } }];
}

describe("a damaged output", LONG, () => {
  it.each(builtinFormats.formats.map((format) => [format.id, format]))(
    "in %s is read to its end, the same under any split, and gives only calls that are JSON",
    (id, format) => {
      const syntax = [...format.markers, ...format.callOpeners, ...format.endTokens];
      const outputs = soundOutputs(id).map(({ output, request }) =>
        fc.tuple(damagedText(output, syntax), fc.constant(declaredTools(request))),
      );
      const read = ([output, tools], thinkingOpen, cutOff, size) => {
        const reading = parseOutput(format, output, { tools, thinkingOpen, cutOff });
        expect(parseOutput(format, splitIntoChunks(output, size), { tools, thinkingOpen, cutOff })).toEqual(
          reading,
        );
        expect([...reading.spans.map(({ start }) => start), output.length]).toEqual([
          0,
          ...reading.spans.map(({ end }) => end),
        ]);
        for (const call of reading.reply.calls) expect(isObject(JSON.parse(call.arguments))).toBe(true);
      };
      fc.assert(
        fc.property(fc.oneof(...outputs), fc.boolean(), fc.boolean(), fc.integer({ min: 1, max: 9 }), read),
        RUNS,
      );
    },
  );
});

describe.each(Object.entries(TRAFFIC))("an exchange on /v1/%s", LONG, (route, traffic) => {
  const getsVerdict = (wire, raw) =>
    void expect(STATUSES).toContain(throughEverything(exchangeOfWire(wire, raw)).status);

  it("gets a verdict whatever its members hold", () => {
    const check = (damaged) => {
      for (const wire of wireOf({ [route]: damaged })) getsVerdict(wire);
    };
    fc.assert(fc.property(damagedValue(traffic), check), RUNS);
  });

  it("gets a verdict whatever befell its bytes and its raw output", () => {
    const damaged = wireOf({ [route]: traffic }).map((wire) =>
      damagedText(wire[3], ["event: error\n", "data: ", "[DONE]"]).map((reply) => wire.with(3, reply)),
    );
    fc.assert(fc.property(fc.oneof(...damaged), damagedText(RAW), getsVerdict), RUNS);
  });
});

const WIRE = wireOf(TRAFFIC);
const bytesOf = (text) => Buffer.from(text).toString("latin1");

describe.each([
  ["a.har", harOf(WIRE), (har) => bytesOf(jsonText(har))],
  ["a.flows", flowsOf(WIRE), (flows) => flows.map(tnetstring).join("")],
  ["server.log", TRAFFIC, (traffic) => bytesOf(logOf(wireOf(traffic)))],
])("the file %s", LONG, (name, content, encode) => {
  const path = join(scratch(), name);

  it("is read whole while it is sound", async () => {
    const results = await resultsOfFile(path, encode(content));
    expect(results.map(({ reply }) => reply.tool_calls[0].function.name)).toEqual(
      WIRE.map(() => "post_note"),
    );
    if (name === "server.log") expect(results.map(({ raw }) => raw)).toEqual(WIRE.map(() => RAW));
  });

  it("gives verdicts or a clear error, however it is damaged", async () => {
    const check = async (bytes) => {
      const outcome = await resultsOfFile(path, bytes).catch((error) => {
        if (error.name !== "ConformError") throw error;
        return error.message;
      });
      expect(Array.isArray(outcome) || outcome.includes(name)).toBe(true);
    };
    await fc.assert(
      fc.asyncProperty(fc.oneof(damagedText(encode(content)), damagedValue(content).map(encode)), check),
      RUNS,
    );
  });
});
