// System and developer messages, which some templates keep only in the first place.
import type { PastMessage } from "../../core/history.js";
import { alphanumeric } from "../../util/text.js";
import { isInstruction } from "../continuation.js";
import { GAPS, type Gap, gapIn } from "./gap.js";

/** Templates obey switches such as `/no_think`, and take them out. Servers rewrite Claude Code's stamp. */
const CONSUMED = /(?<!\S)\/\w+(?!\S)|<\|\w+\|>|^x-anthropic-billing-header:.*?cch=\w+;/g;

/** A template may rewrite a part of the message. It counts as dropped only if most of it is gone. */
function isDropped(text: string, normalizedPrompt: string): boolean {
  if (normalizedPrompt.includes(alphanumeric(text))) return false;
  const passages = text
    .replace(CONSUMED, "\n")
    .split(/\n|(?<=[.!?])\s/)
    .map(alphanumeric);
  const shown = passages.filter((passage) => normalizedPrompt.includes(passage));
  return 2 * shown.join("").length < passages.join("").length;
}

export function missingInstructions(history: PastMessage[], normalizedPrompt: string): Gap[] {
  return history
    .filter((message) => isInstruction(message) && isDropped(message.text, normalizedPrompt))
    .map(({ role, path, text }) => ({
      ...gapIn(path, GAPS.instructions({ role }), text),
      failsAnyCase: true,
    }));
}
