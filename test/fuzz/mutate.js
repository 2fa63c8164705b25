// Seeded damage to text and to JSON values. A failure prints its seed and its smallest input.
import fc from "fast-check";

const { CONFORM_FUZZ_RUNS = "15", CONFORM_FUZZ_SEED = "1" } = process.env;
export const RUNS = { seed: Number(CONFORM_FUZZ_SEED), numRuns: Number(CONFORM_FUZZ_RUNS) };
/** The tests' own time limit is what finds a hang. */
export const TIME_LIMIT_MS = 120_000 + 100 * RUNS.numRuns;

const place = fc.noBias(fc.nat(2 ** 20));
const FRAGMENTS = [
  '"',
  "'",
  "\\",
  "\n",
  "\r\n",
  "\n\n",
  " ",
  "{",
  "}",
  "[",
  "]",
  ":",
  ",",
  "`",
  "```",
  "\0",
  "\ud83d",
  "é",
  "😀",
  "-1",
  "9".repeat(20),
  "1e999",
  "null",
];

const TEXT_EDITS = [
  (text, at) => text.slice(0, at),
  (text, at) => text.slice(at),
  (text, at, { length }) => text.slice(0, at) + text.slice(at + length),
  (text, at, { fragment }) => text.slice(0, at) + fragment + text.slice(at),
  (text, at, { fragment }) => text.slice(0, at) + fragment + text.slice(at + fragment.length),
  (text, at, { fragment }) => text.slice(0, at) + fragment.repeat(300) + text.slice(at),
  (text, at, { length }) => text.slice(0, at) + text.slice(at, at + length).repeat(20) + text.slice(at),
  (text, at, { from, length }) =>
    text.slice(0, at) + text.substr(from % (text.length + 1), length) + text.slice(at),
];

/** The text with a few edits, some of which put in the syntax that is given. */
export function damagedText(text, syntax = []) {
  const edit = fc.record({
    apply: fc.constantFrom(...TEXT_EDITS),
    at: place,
    from: place,
    length: fc.integer({ min: 1, max: 120 }),
    fragment: fc.constantFrom(...FRAGMENTS, ...syntax),
  });
  return fc
    .array(edit, { minLength: 1, maxLength: 4 })
    .map((edits) =>
      edits.reduce((sofar, each) => each.apply(sofar, each.at % (sofar.length + 1), each), text),
    );
}

export const nested = (depth) => `${'{"a":['.repeat(depth / 2)}${"]}".repeat(depth / 2)}`;

/** Stands for deep JSON until the value is text, since nothing could serialise the real thing. */
const DEEP = "(deep)";
const ODD_VALUES = [
  undefined,
  null,
  true,
  0,
  -1,
  1.5,
  1e300,
  "",
  "constructor",
  "__proto__",
  "error",
  "\ud83d",
  "{",
  [],
  [null],
  [[]],
  {},
  { toString: 1 },
  { length: 1e9 },
  DEEP,
  nested(20_000),
];

function slotsIn(holder) {
  return Object.keys(holder).flatMap((key) => [
    [holder, key],
    ...(typeof holder[key] === "object" && holder[key] !== null ? slotsIn(holder[key]) : []),
  ]);
}

/** A copy of the value, in which a few members are gone, of another type, or taken from another place in it. */
export function damagedValue(value) {
  const edit = fc.record({
    at: place,
    from: fc.option(place, { freq: 2 }),
    odd: fc.constantFrom(...ODD_VALUES),
  });
  return fc.array(edit, { maxLength: 4 }).map((edits) => {
    const copy = JSON.parse(JSON.stringify(value));
    for (const { at, from, odd } of edits) {
      const slots = slotsIn(copy);
      const [[holder, key], [source, sourceKey]] = [at, from ?? 0].map(
        (index) => slots[index % slots.length],
      );
      holder[key] = structuredClone(from === null ? odd : source[sourceKey]);
    }
    return copy;
  });
}

export const jsonText = (value) => (JSON.stringify(value) ?? "").replaceAll(`"${DEEP}"`, nested(20_000));
