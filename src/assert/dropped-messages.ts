// Whether a server left the oldest messages out of the prompt, to make it fit its context.
import type { PastMessage } from "../core/history.js";
import { stringifyJson } from "../util/json.js";
import { alphanumeric } from "../util/text.js";
import type { RuleContext } from "./rule-context.js";

/** A shorter text may stand in a prompt by chance. */
const SHORTEST_TEXT = 8;
/** The tokens that a template puts around a message. */
const MESSAGE_OVERHEAD = 64;

/** Stands in for a size that the server did not tell. */
export const SMALLEST_CONTEXT = 2048;

/** No token is shorter than a byte. */
const countMostInMessage = ({ text, reasoning, calls }: PastMessage): number =>
  Buffer.byteLength(text + reasoning + stringifyJson(calls)) + MESSAGE_OVERHEAD;

/** The messages of the user and of tools that it dropped. Empty if none are missing, or if they would have fitted. */
export function findDroppedMessages({ attempt, history, observed }: RuleContext): PastMessage[] {
  const { prompt, promptTokens } = attempt;
  const { contextSize = SMALLEST_CONTEXT, engine, author } = observed;
  // A scripted server is given all the context that its case needs.
  if (!engine.dropsOldestMessages || prompt === undefined || author === "script") return [];
  const shown = alphanumeric(prompt);
  const isMissing = ({ text }: PastMessage): boolean => !shown.includes(alphanumeric(text));
  const telling = history.filter(
    ({ role, text }) => ["user", "tool"].includes(role) && alphanumeric(text).length >= SHORTEST_TEXT,
  );
  if (!telling[0] || !isMissing(telling[0])) return [];
  const missing = telling.filter(isMissing);
  const mayBeLeftOut = [...missing, ...history.filter(({ role }) => role === "assistant")];
  const most = mayBeLeftOut.reduce((sum, message) => sum + countMostInMessage(message), 0);
  return (promptTokens ?? Buffer.byteLength(prompt)) + most > contextSize ? missing : [];
}
