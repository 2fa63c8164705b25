// Commands that hold what each shell would act on, with the words and the variable that the program must get.
import fc from "fast-check";

const PIECES = [
  ..." \"'`$%&|<>^()[]{};,=!#@*?~-/\\:.aZ01",
  ...["%PATH%", "$HOME", "$(exit)", "& exit", "--", '\\"', "\\\\", "1kb", "0x10", "-a.b", '{"a": "b&c"}'],
];

/** Seeded, so that every run has the same. */
export function sampleCommands(count, morePieces = []) {
  const piece = fc.constantFrom(...PIECES, ...morePieces);
  const text = (minLength) => fc.array(piece, { minLength, maxLength: 5 }).map((all) => all.join(""));
  const command = fc.record({ words: fc.array(text(0), { minLength: 1, maxLength: 4 }), value: text(1) });
  return fc.sample(command, { seed: 27, numRuns: count }).map((sample) => ({ ...sample }));
}

/** `program` prints its words and the variable NOTE. */
export const asCommand = (program, { words, value }) => ({
  variables: [{ name: "NOTE", value }],
  words: [...program, ...words],
});
