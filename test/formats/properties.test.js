import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { callValue } from "../../src/core/expectation.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { createParser, parseOutput } from "../../src/formats/parser.ts";
import { canWrite, jsonType, WRITERS, write } from "../corpus/writers.js";
import { RUNS as FUZZ_RUNS } from "../fuzz/mutate.js";

const RUNS = { ...FUZZ_RUNS, numRuns: Math.ceil(1.5 * FUZZ_RUNS.numRuns) };
/** Each of these runs parses its output many times. */
const FEWER_RUNS = { ...RUNS, numRuns: Math.ceil(0.4 * FUZZ_RUNS.numRuns) };
const NAMES = ["find", "set_lamp", "fs.read-file", "Größe2"];
const AWKWARD = [
  " ",
  "\n",
  "\r\n",
  "\t",
  '"',
  "'",
  "\\",
  "\\n",
  "`",
  "```",
  "{",
  "}",
  "[",
  "]",
  "<",
  ">",
  "&amp;",
  ",",
  ":",
  "é",
  "😀",
  "▁",
  "null",
  "12",
  "a",
];

const syntaxOf = (format) => [
  ...format.markers,
  ...format.callOpeners,
  ...format.endTokens,
  ...(format.thinking ? [format.thinking.open, format.thinking.close] : []),
];
const textOf = (pieces, maxLength = 8) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((parts) => parts.join(""));
const keys = fc.constantFrom("a", "path", "max_len", "x-y", "constructor");

function turns(format, writer) {
  const string = textOf([...AWKWARD, ...syntaxOf(format)]).filter(
    (text) => !writer.unwritable?.some((marker) => text.includes(marker)),
  );
  const number = fc.oneof(fc.integer(), fc.constantFrom(0.5, -1.25e-7, 9007199254740993n, -(10n ** 30n)));
  const leaf = fc.oneof(string, number, fc.boolean(), fc.constant(null));
  const object = (value) => fc.dictionary(keys, value, { maxKeys: 3, noNullPrototype: true });
  const value = fc.oneof(
    string,
    leaf,
    fc.array(leaf, { maxLength: 3 }),
    object(fc.oneof(leaf, fc.array(object(leaf), { maxLength: 2 }))),
  );
  const prose = fc.oneof(
    fc.constant(""),
    textOf([" ", "\n", "word", "é", "😀", "<", "2 > 1", "."]).map((text) => `A${text}z`),
  );
  const calls = fc.uniqueArray(
    fc.record({ name: fc.constantFrom(...NAMES), arguments: object(value) }, { noNullPrototype: true }),
    { maxLength: 3, selector: ({ name }) => name },
  );
  return fc
    .record({ reasoning: prose, content: prose, calls })
    .filter((turn) => canWrite(writer, turn) && (turn.content || turn.calls.length > 0));
}

function describeValue(value) {
  const type = jsonType(value);
  if (type === "array") return { type, prefixItems: value.map(describeValue) };
  if (type !== "object") return { type };
  const members = Object.entries(value).map(([key, item]) => [key, describeValue(item)]);
  return { type, properties: Object.fromEntries(members) };
}

function written(writer, turn) {
  const { output, thinkingOpen } = write(writer, turn);
  const tools = turn.calls.map(({ name, arguments: args }) => ({ name, parameters: describeValue(args) }));
  return { output, context: { tools, thinkingOpen } };
}

/** All events, with neighbouring spans of one kind joined: text is passed on as soon as it is certain. */
function eventsOf(format, chunks, context) {
  const parser = createParser(format, context);
  const events = [];
  for (const event of [...chunks.flatMap((chunk) => parser.push(chunk)), ...parser.end()]) {
    const last = events.at(-1);
    if (last?.type === event.type && "end" in event)
      Object.assign(last, { end: event.end }, event.text && { text: last.text + event.text });
    else events.push({ ...event });
  }
  return events;
}

function split(text, sizes) {
  const chunks = [];
  for (let at = 0; at < text.length; at += chunks.at(-1).length)
    chunks.push(text.slice(at, at + sizes[chunks.length % sizes.length]));
  return chunks;
}

it("has a writer for each of the 24 formats", () => {
  expect(Object.keys(WRITERS)).toEqual(builtinFormats.formats.map(({ id }) => id));
  expect(builtinFormats.formats).toHaveLength(24);
});

describe.each(builtinFormats.formats)("$id", (format) => {
  const writer = WRITERS[format.id];
  const wellFormed = turns(format, writer).map((turn) => ({ turn, ...written(writer, turn) }));
  const damaged = fc
    .tuple(
      wellFormed,
      fc.array(fc.tuple(fc.nat(), fc.nat(6), textOf([...AWKWARD, ...syntaxOf(format)], 2)), { maxLength: 3 }),
      fc.boolean(),
    )
    .map(([{ output, context }, edits, thinkingOpen]) => ({
      context: { ...context, thinkingOpen },
      output: edits.reduce(
        (text, [place, cut, added]) =>
          text.slice(0, place % (text.length + 1)) + added + text.slice((place % (text.length + 1)) + cut),
        output,
      ),
    }));
  const anyOutput = fc.oneof(wellFormed, damaged);

  it("reads back what was written", () => {
    fc.assert(
      fc.property(wellFormed, ({ turn, output, context }) => {
        const { reply, malformations } = parseOutput(format, output, context);
        expect({
          reasoning: reply.reasoning,
          content: reply.content,
          calls: reply.calls.map(callValue),
        }).toEqual({ ...turn });
        expect(malformations).toEqual([]);
      }),
      RUNS,
    );
  });

  it("gives the same events under any split", () => {
    fc.assert(
      fc.property(
        anyOutput,
        fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
        ({ output, context }, sizes) => {
          const whole = eventsOf(format, [output], context);
          expect(eventsOf(format, split(output, sizes), context)).toEqual(whole);
          expect(eventsOf(format, split(output, [1]), context)).toEqual(whole);
        },
      ),
      RUNS,
    );
  });

  it("covers every character with exactly one span", () => {
    fc.assert(
      fc.property(anyOutput, ({ output, context }) => {
        let covered = 0;
        for (const { start, end, text } of eventsOf(format, [output], context).filter(
          (event) => "end" in event,
        )) {
          expect(start).toBe(covered);
          if (text !== undefined) expect(text).toBe(output.slice(start, end));
          covered = end;
        }
        expect(covered).toBe(output.length);
      }),
      RUNS,
    );
  });

  it("never invents a call from cut-off output, and says where an argument was cut", () => {
    fc.assert(
      fc.property(wellFormed, ({ turn, output, context }) => {
        const inArguments = parseOutput(format, output, context).spans.filter(
          ({ type }) => type === "argument",
        );
        // One assertion for each cut would take longer than the parsing.
        const [invented, unsaid] = [[], []];
        for (let length = 0; length < output.length; length += 3) {
          const { reply, malformations } = parseOutput(format, output.slice(0, length), context);
          const calls = reply.calls.map(callValue);
          if (!isDeepStrictEqual(calls, turn.calls.slice(0, calls.length))) invented.push({ length, calls });
          const isInArgument = inArguments.some(({ start, end }) => start < length && length < end);
          const isSaid = malformations.some(({ intentClear, offset }) => !intentClear && offset <= length);
          if (isInArgument && !isSaid) unsaid.push(length);
        }
        expect({ invented, unsaid }).toEqual({ invented: [], unsaid: [] });
      }),
      FEWER_RUNS,
    );
  });
});
