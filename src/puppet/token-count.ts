// For a server that has no route to tokenize with.
import { TokenType } from "../templates/model-file.js";
import type { Vocabulary } from "./vocabulary.js";

/**
 * How many of the puppet's tokens a text takes. Special tokens are found first, the longest before the rest.
 * All else is a token for each byte, since the vocabulary has no pairs from which words could be joined.
 */
export function countTokens({ entries }: Vocabulary, text: string): number {
  const special = entries
    .filter(([, type]) => type !== TokenType.Normal && type !== TokenType.Byte)
    .map(([spelling]) => spelling)
    .sort((a, b) => Buffer.byteLength(b) - Buffer.byteLength(a));
  let stretches = [text];
  let count = 0;
  for (const spelling of special) {
    const parts = stretches.flatMap((stretch) => stretch.split(spelling));
    count += parts.length - stretches.length;
    stretches = parts.filter(Boolean);
  }
  // A space and ▁ are the same single token.
  return count + Buffer.byteLength(stretches.join("").replaceAll("▁", " "));
}
