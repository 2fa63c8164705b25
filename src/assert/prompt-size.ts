// How many tokens a text has at least, whatever the tokenizer.
import type { PastMessage } from "../core/history.js";

const WITHOUT_SPACES = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
/** A word, or a few characters of a script that has no spaces. Punctuation and spaces are not counted at all. */
const UNIT = new RegExp(String.raw`[${WITHOUT_SPACES}]{1,3}|[\p{L}\p{N}\p{M}]{1,32}`, "gu");
/** Some vocabularies have tokens of several words. */
const UNITS_IN_A_TOKEN = 2;

export function countFewestTokens(texts: readonly string[]): number {
  const units = texts.reduce((sum, text) => sum + (text.match(UNIT)?.length ?? 0), 0);
  return Math.floor(units / UNITS_IN_A_TOKEN);
}

export const totalLength = (texts: readonly string[]): number =>
  texts.reduce((sum, text) => sum + text.length, 0);

/** A template may leave out what the assistant thought, so only the other messages are sure to be rendered. */
export const listSureTexts = (history: readonly PastMessage[]): string[] =>
  history.filter(({ role }) => role !== "assistant").map(({ text }) => text);
