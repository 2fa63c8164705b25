// A case's output in the pieces in which a model would stream it, for an engine whose parsers are handed those pieces.
import { untilStopString } from "../../core/request.js";
import type { Subject } from "../../core/subject.js";
import type { Format } from "../../formats/format.js";
import type { Piece } from "../../puppet/script.js";
import { answeringPlainly, buildScriptedCase, type ScriptedCase } from "../../puppet/scripted-case.js";
import { vocabularyFor } from "../../puppet/special-tokens.js";
import { buildTokenizations } from "../../puppet/tokenizations.js";
import type { EngineTargetRequest } from "./engine-target.js";

/** Tokenizers have one token for `":`, and a parser may count on that. */
function keepingKeyEnds(pieces: readonly Piece[]): Piece[] {
  const kept: Piece[] = [];
  for (const piece of pieces) {
    const last = kept.at(-1);
    if (last?.kind !== "marker" && last?.text.endsWith('"') && piece.text.startsWith(":"))
      kept[kept.length - 1] = { ...last, text: last.text + piece.text, kind: "word" };
    else kept.push(piece);
  }
  return kept;
}

/**
 * A marker stays one piece, since these parsers rightly count on its being one token. The text between markers comes in
 * pieces of a few characters. `prompt` shapes the plain answer that a subject without output gets.
 */
export function scriptInPieces(
  subject: Subject,
  { format, template, prompt }: { format?: Format; template: string; prompt?: string },
  { options: { cuts = 1, seed = 1, stream = true }, own }: EngineTargetRequest,
): ScriptedCase {
  const config = {
    format,
    template,
    serverArgs: [],
    vocabulary: vocabularyFor(format, template, own?.model),
  };
  const scripted =
    subject.output === undefined
      ? answeringPlainly({ subject, config }, prompt)
      : buildScriptedCase(subject, untilStopString(subject.output, subject.request).text, config, {
          cuts: 0,
          seed,
        });
  const characters = scripted.tokenizations[0]?.pieces ?? [];
  const wanted = subject.onlyUpTo ? 1 : Math.max(cuts, 1);
  const count = stream && subject.onlyUpTo !== "whole" ? wanted : 0;
  const tokenizations = Array.from({ length: count }, (_, index) => ({
    name: index === 0 ? undefined : `in pieces ${index + 1}`,
    pieces: keepingKeyEnds(
      buildTokenizations(characters, [], { cuts: 1, seed: seed + index }).at(-1)?.pieces ?? [],
    ),
  }));
  return { ...scripted, tokenizations: [{ pieces: characters }, ...tokenizations] };
}

/** The token with which the model ended its turn. Undefined if a limit or a stop string ended it. */
export function findEndToken({ subject, output, config, reading }: ScriptedCase): string | undefined {
  if (subject.cutOff || output !== (subject.output ?? output)) return undefined;
  // Harmony ends a call with a token of its own, and parsers look for it.
  const endsInCall = config.format?.id === "harmony" && Boolean(reading?.reply.calls.length);
  return subject.endToken ?? (endsInCall ? "<|call|>" : config.vocabulary.eos);
}
