// The cuts of an output that a model on Ollama could make. A failure under any other would accuse it falsely.
import type { Piece } from "../../../puppet/script.js";
import type { ScriptedCase } from "../../../puppet/scripted-case.js";
import { IN_CHARACTERS } from "../../../puppet/tokenizations.js";
import { type ModelSetUp, needsWholeMarkers } from "./built-in.js";

/** Ollama breaks a reply off after 30 equal tokens in a row, and all whitespace counts as equal. */
const LONGEST_RUN = 24;

/** A model says a long rule or a deep indent in a few tokens, so the puppet must too. */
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

export function withFairCuts(scripted: ScriptedCase, setUp: ModelSetUp): ScriptedCase {
  const tokenizations = scripted.tokenizations
    .filter(({ name }) => name !== IN_CHARACTERS || !needsWholeMarkers(setUp))
    .map(({ name, pieces }) => ({ name, pieces: joinRuns(pieces) }));
  return { ...scripted, tokenizations };
}
