// Finds a puppet that is large enough for a case, and the cues that have it say each tokenization.
import { ownPlan, type PuppetPlan, resizedPlan } from "../../../puppet/plan.js";
import { type ScriptToken, spell } from "../../../puppet/script.js";
import { listPieces, type ScriptedCase } from "../../../puppet/scripted-case.js";
import { countTokens } from "../../../puppet/token-count.js";
import { CUE_RANGE, EOS_ID, Vocabulary } from "../../../puppet/vocabulary.js";
import { ConformError } from "../../../util/errors.js";

const MAX_TOKENS = 30_000;
/** Loading a model takes longer than reading a prompt of this many tokens. */
const WORTH_PACKING = 4000;

export interface Cued {
  /** The name of its tokenization. */
  name?: string;
  script: ScriptToken[];
  cues: string;
}

/** Ollama takes a puppet's context as it comes, so the shared one has room for any prompt that is not packed. */
export const withRoomForPrompt = (plan: PuppetPlan): PuppetPlan => resizedPlan(plan, plan.lag, WORTH_PACKING);

/** Undefined if the vocabulary lacks a piece. */
function measure(vocabulary: Vocabulary, { tokenizations, subject }: ScriptedCase, prompt: string) {
  const scripts = tokenizations.map(({ pieces }) => spell(pieces, vocabulary, !subject.cutOff));
  if (!scripts.every((script) => script !== undefined)) return undefined;
  const [beforeCues = 0, afterCues = 0] = prompt
    .split(CUE_RANGE)
    .map((part) => countTokens(vocabulary, part));
  return { scripts, afterCues, promptTokens: beforeCues + afterCues };
}

/** `prompt` has a single cue. The plan is the shared one itself wherever that will do. */
export function fitCase(
  shared: { plan: PuppetPlan; vocabulary: Vocabulary },
  scripted: ScriptedCase,
  prompt: string,
): { plan: PuppetPlan; cued: Cued[] } {
  const { subject, config, tokenizations } = scripted;
  let { plan } = shared;
  let measured = measure(shared.vocabulary, scripted, prompt);
  if (!measured || measured.promptTokens > WORTH_PACKING) {
    plan = ownPlan(config, [...listPieces(scripted, "word"), ...listPieces(scripted, "long")], prompt);
    measured = measure(new Vocabulary(plan.vocabulary), scripted, prompt);
  }
  if (!measured) throw new ConformError(`${subject.id}: the puppet cannot spell this output`);
  const { scripts, afterCues, promptTokens } = measured;
  const needed = Math.max(...scripts.map(({ length }) => length)) + afterCues;
  const largest = Math.max(needed, promptTokens);
  if (largest > MAX_TOKENS)
    throw new ConformError(
      `${subject.id}: the case needs ${largest} tokens; the puppet's limit is ${MAX_TOKENS}`,
    );
  if (plan !== shared.plan || needed > plan.lag)
    plan = resizedPlan(plan, needed, Math.max(2 * promptTokens, WORTH_PACKING));

  const cued = scripts.map((script, at) => {
    // The first cue must lie exactly `lag` tokens before the prompt's last.
    const padding = Array<number>(plan.lag + 1 - script.length - afterCues).fill(EOS_ID);
    const cues = [...script.map(({ id }) => id), ...padding].map(Vocabulary.cue).join("");
    return { name: tokenizations[at]?.name, script, cues };
  });
  return { plan, cued };
}
