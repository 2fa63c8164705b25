// How many tokens a reply has at most, whatever the tokenizer. Each figure errs on the high side.
import type { Reply } from "../core/reply.js";

/** An ordinary word with the space before it. Letters beside digits, or in mixed case, may be a hash or a key. */
const WORD = / ?(?<![\p{L}\p{N}])(?=[a-z]{0,3}[aeiouy])[a-z]{1,16}(?![\p{L}\p{N}])/giu;
const LETTERS_IN_A_TOKEN = 3;
/** Vocabularies have most characters of these scripts, and need not spell them in bytes. */
const COMMON_SCRIPT = /[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;
/** The markup of a call, which is far longer in some formats than its JSON. */
const CALL_OVERHEAD = 128;
const CALL_GROWTH = 3;

const isPlainCase = (word: string): boolean => !/[A-Z]/.test(word.trimStart().slice(1));

export function countMostTokens(text: string): number {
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
