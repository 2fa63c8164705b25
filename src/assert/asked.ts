import type { PastMessage } from "../core/history.js";
import type { RuleContext } from "./rule-context.js";

/** Agents put notes of their own into the user's message. */
const AGENTS_NOTE = /<(system-reminder|environment_\w+)>.*?(?:<\/\1>|$)/gs;

/** What the user last said. */
export function readLastQuestion({ history }: RuleContext): string {
  const inOwnWords = (text: string): string => text.replace(AGENTS_NOTE, "").trim();
  return inOwnWords(history.findLast(({ role, text }) => role === "user" && inOwnWords(text))?.text ?? "");
}

/** A model may repeat what it was shown. */
export const isQuoted = ({ history }: RuleContext, text: string): boolean =>
  history.some((message) => message.role !== "assistant" && message.text.includes(text));

export const listSinceQuestion = ({ history }: RuleContext): PastMessage[] =>
  history.slice(history.findLastIndex(({ role }) => role === "user") + 1);
