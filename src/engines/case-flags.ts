// A case's `server_args`. Whatever engine runs the case, they are written as llama-server's parsing flags.

import { llamaFlags, PARSING_FLAGS, parsingFlags } from "./llama-cpp/flags.js";
import { llamaCppTraits } from "./llama-cpp/traits.js";

export const CASE_FLAGS = Object.keys(PARSING_FLAGS);

/** Those of a server's flags that a case can hold, by their long names. */
export const keepCaseFlags = parsingFlags;

/** Each flag with its value. */
export const listCaseFlags = (args: readonly string[]): string[][] =>
  llamaFlags.list(parsingFlags(args)).map(({ words }) => words);

/** The first word that a case may not hold, or that lacks its value. */
export const findForeignFlag = (args: readonly string[]): string | undefined =>
  llamaFlags.list(args).find(({ words }) => parsingFlags(words).length === 0)?.words[0];

export const readCaseFlags = llamaCppTraits.parsingFacts;
