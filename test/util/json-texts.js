// Generates JSON texts that do not survive JSON.parse and JSON.stringify.
import fc from "fast-check";

const NUMBERS = [
  "1.0",
  "-0",
  "0.10",
  "1e3",
  "1E+400",
  "0.12345678901234567890123",
  "12345678901234567890",
  "7",
];
const KEYS = ["10", "2", "0", "b", "a", "__proto__", "toJSON", "isLosslessNumber", "length", 'x":{', "é"];
const STRINGS = ["", "1.0", 'say "[1.0,{"', "back\\", "é😀\n", "\ud800"];

const quote = (text) => JSON.stringify(text);

/** `value` and `object`, as compact texts. */
export const jsonTexts = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...NUMBERS),
    fc.constantFrom("null", "true", ...STRINGS.map(quote)),
    fc.array(tie("value"), { maxLength: 3 }).map((items) => `[${items}]`),
    tie("object"),
  ),
  object: fc
    .uniqueArray(fc.tuple(fc.constantFrom(...KEYS), tie("value")), { selector: ([key]) => key, maxLength: 4 })
    .map((members) => `{${members.map(([key, value]) => `${quote(key)}:${value}`)}}`),
}));
