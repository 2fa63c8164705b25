// The tokens that a puppet is to say for each tokenization of a case, and the cues that have it say them.
import { ConformError } from "../util/errors.js";
import { type ScriptToken, spell } from "./script.js";
import type { ScriptedCase } from "./scripted-case.js";
import { EOS_ID, Vocabulary } from "./vocabulary.js";

const MAX_TOKENS = 30_000;

/** A case in the tokens of one vocabulary. */
export interface Spelling {
  /** One for each tokenization. */
  scripts: ScriptToken[][];
  promptTokens: number;
  /** How many of the prompt's tokens follow the cues. */
  afterCues: number;
}

export interface CuedScript {
  /** The name of its tokenization. */
  name?: string;
  script: ScriptToken[];
  cues: string;
  tokenLimit: number;
}

/** Undefined if the vocabulary lacks a piece. */
export function spellAll(
  { tokenizations, subject }: ScriptedCase,
  vocabulary: Vocabulary,
): ScriptToken[][] | undefined {
  const scripts = tokenizations.map(({ pieces }) => spell(pieces, vocabulary, !subject.cutOff));
  return scripts.every((script) => script !== undefined) ? scripts : undefined;
}

export const cannotSpell = ({ subject }: ScriptedCase): ConformError =>
  new ConformError(`${subject.id}: the puppet cannot spell this output`);

/** The least lag with which a puppet can say each script. Throws for a case that is too large for any puppet. */
export function findLeastLag(
  { subject }: ScriptedCase,
  { scripts, promptTokens, afterCues }: Spelling,
): number {
  const lag = Math.max(...scripts.map(({ length }) => length)) + afterCues;
  for (const [part, tokens] of Object.entries({ output: lag, prompt: promptTokens }))
    if (tokens > MAX_TOKENS)
      throw new ConformError(
        `${subject.id}: the ${part} needs ${tokens} tokens; the puppet's limit is ${MAX_TOKENS}`,
      );
  return lag;
}

export function cueAll(
  { tokenizations, subject }: ScriptedCase,
  { scripts, afterCues }: Spelling,
  lag: number,
): CuedScript[] {
  return scripts.map((script, at) => {
    // The first cue must lie exactly `lag` tokens before the prompt's last.
    const padding = Vocabulary.cue(EOS_ID).repeat(lag + 1 - script.length - afterCues);
    const cues = script.map(({ id }) => Vocabulary.cue(id)).join("") + padding;
    // With room for one more token, a turn that ends by itself is not reported as cut by the limit.
    const tokenLimit = script.length + (subject.cutOff ? 0 : 1);
    return { name: tokenizations[at]?.name, script, cues, tokenLimit };
  });
}
