// Ollama breaks a reply off after 30 equal tokens in a row, and all whitespace counts as equal.
// A model says a long rule or a deep indent in a few tokens, so the puppet must too.
import type { Piece } from "../../../puppet/script.js";
import type { ScriptedCase } from "../../../puppet/scripted-case.js";

const LONGEST_RUN = 24;

function joinRuns(pieces: readonly Piece[]): Piece[] {
  const runs: Piece[][] = [];
  for (const piece of pieces) {
    const run = runs.at(-1);
    const continues = piece.kind !== "marker" && run?.[0]?.text.trim() === piece.text.trim();
    if (continues) run.push(piece);
    else runs.push([piece]);
  }
  return runs.flatMap((run): Piece[] => {
    const text = run.map((piece) => piece.text).join("");
    return run.length > LONGEST_RUN ? [{ text, offset: run[0]?.offset ?? 0, kind: "word" }] : run;
  });
}

export const withoutLongRuns = (scripted: ScriptedCase): ScriptedCase => ({
  ...scripted,
  tokenizations: scripted.tokenizations.map(({ name, pieces }) => ({ name, pieces: joinRuns(pieces) })),
});
