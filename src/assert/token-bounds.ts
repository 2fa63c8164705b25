// How many tokens a prompt has at least, and a reply at most, whatever the tokenizer.
import type { PastMessage } from "../core/history.js";
import type { Reply } from "../core/reply.js";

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

/** An ordinary word with the space before it. Letters beside digits, or in mixed case, may be a hash or a key. */
const WORD = / ?(?<![\p{L}\p{N}])(?=[a-z]{0,3}[aeiouy])[a-z]{1,16}(?![\p{L}\p{N}])/giu;
const LETTERS_IN_A_TOKEN = 3;
/** Vocabularies have most characters of these scripts, and need not spell them in bytes. */
const COMMON_SCRIPT = /[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;
/** The markup of a call, which is far longer in some formats than its JSON. */
const CALL_OVERHEAD = 128;
const CALL_GROWTH = 3;

const isPlainCase = (word: string): boolean => !/[A-Z]/.test(word.trimStart().slice(1));

function countMostTokens(text: string): number {
  let tokens = Buffer.byteLength(text) - (text.match(COMMON_SCRIPT)?.length ?? 0);
  for (const [word] of text.matchAll(WORD))
    if (isPlainCase(word)) tokens -= word.length - Math.ceil(word.trimStart().length / LETTERS_IN_A_TOKEN);
  return tokens;
}

/** `reasoningTokens` is what the server declares, whether or not it shows that reasoning. */
export function countMostInReply({ content, reasoning, calls }: Reply, reasoningTokens = 0): number {
  const inCalls = calls.reduce(
    (sum, call) => sum + CALL_OVERHEAD + CALL_GROWTH * Buffer.byteLength(call.name + call.arguments),
    0,
  );
  return countMostTokens(content) + Math.max(reasoningTokens, countMostTokens(reasoning)) + inCalls;
}
