// Finds a puppet that is large enough for a case, and the cues that have it say each tokenization.

import {
  type CuedScript,
  cannotSpell,
  cueAll,
  findLeastLag,
  type Spelling,
  spellAll,
} from "../../../puppet/cued-script.js";
import { ownPlan, type PuppetPlan, resizedPlan } from "../../../puppet/plan.js";
import type { ScriptedCase } from "../../../puppet/scripted-case.js";
import { countTokens } from "../../../puppet/token-count.js";
import { CUE_RANGE, Vocabulary } from "../../../puppet/vocabulary.js";

/** Loading a model takes longer than reading a prompt of this many tokens. */
const WORTH_PACKING = 4000;

/** Ollama takes a puppet's context as it comes, so the shared one has room for any prompt that is not packed. */
export const withRoomForPrompt = (plan: PuppetPlan): PuppetPlan => resizedPlan(plan, plan.lag, WORTH_PACKING);

/** Undefined if the vocabulary lacks a piece. */
function measure(vocabulary: Vocabulary, scripted: ScriptedCase, prompt: string): Spelling | undefined {
  const scripts = spellAll(scripted, vocabulary);
  if (!scripts) return undefined;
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
): { plan: PuppetPlan; cued: CuedScript[] } {
  let { plan } = shared;
  let measured = measure(shared.vocabulary, scripted, prompt);
  if (!measured || measured.promptTokens > WORTH_PACKING) {
    plan = ownPlan(scripted, prompt);
    measured = measure(new Vocabulary(plan.vocabulary), scripted, prompt);
  }
  if (!measured) throw cannotSpell(scripted);
  const leastLag = findLeastLag(scripted, measured);
  if (plan !== shared.plan || leastLag > plan.lag)
    plan = resizedPlan(plan, leastLag, Math.max(2 * measured.promptTokens, WORTH_PACKING));
  return { plan, cued: cueAll(scripted, measured, plan.lag) };
}
