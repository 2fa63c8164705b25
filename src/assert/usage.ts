// What an exchange took, and how much of that the turn before had already done.
import type { Usage } from "../core/usage.js";
import { firstDifference } from "./diff.js";
import type { RuleContext } from "./rule-context.js";

export interface Reprocessing {
  tokens: number;
  seconds?: number;
}

/** The text that the server holds after the turn before, and the prompt that should begin with it. */
export function promptsToCompare(context: RuleContext): [held: string, now: string] | undefined {
  const { previous, attempt } = context;
  const { prompt: before, raw = "" } = previous?.attempt ?? {};
  return before === undefined || attempt.prompt === undefined ? undefined : [before + raw, attempt.prompt];
}

/** The share of the earlier prompt and reply that is still in this prompt. Templates drop old reasoning. */
function shareStillInPrompt(context: RuleContext): number {
  const { history, previous } = context;
  const [held, now] = promptsToCompare(context) ?? [];
  if (!previous || !held || !now) return 1;
  const added = history.slice(history.lastIndexOf(previous.sentBack) + 1);
  const addedLength = added.reduce((sum, { text }) => sum + text.length, 0);
  return Math.min(1, Math.max(0, now.length - addedLength) / held.length);
}

/** For a server that does not say how many tokens came from its cache. */
function estimateCached(context: RuleContext, heldTokens: number): number | undefined {
  const [held, now] = promptsToCompare(context) ?? [];
  if (!held || !now) return undefined;
  return Math.round((heldTokens * firstDifference(held, now)) / held.length);
}

/** Undefined where the counts are not known, or the request is not meant to continue an earlier prompt. */
export function measureReprocessing(context: RuleContext): Reprocessing | undefined {
  const { previous, attempt } = context;
  const { promptTokens, promptMs } = attempt;
  if (!previous || previous.continuation === "replaced") return undefined;
  const { promptTokens: earlierTokens, completionTokens = 1 } = previous.attempt;
  if (!earlierTokens || !promptTokens) return undefined;
  // The last token of a reply is never processed.
  const heldTokens = earlierTokens + completionTokens - 1;
  const cached = attempt.cachedTokens ?? estimateCached(context, heldTokens);
  if (cached === undefined) return undefined;
  const reusable = Math.min(promptTokens, Math.round(heldTokens * shareStillInPrompt(context)));
  const tokens = Math.max(0, reusable - cached);
  if (tokens === 0) return { tokens, seconds: 0 };
  const seconds = promptMs && Math.round((promptMs * tokens) / (promptTokens - cached)) / 1000;
  return { tokens, seconds };
}

export function measureUsage(context: RuleContext): Usage {
  const { attempt, observed, error } = context;
  const reprocessing = measureReprocessing(context);
  return {
    prompt_tokens: attempt.promptTokens ?? error?.sizes?.promptTokens,
    cached_tokens: attempt.cachedTokens,
    completion_tokens: attempt.completionTokens,
    context_size: observed.contextSize ?? error?.sizes?.contextSize,
    reprocessed_tokens: reprocessing?.tokens,
    reprocessed_seconds: reprocessing?.seconds,
  };
}
