// Sizes a puppet for a case. The prompt's length in tokens is the main cost of a run.
import type { Format } from "../formats/format.js";
import { TokenType } from "../templates/model-file.js";
import { anyOf } from "../util/text.js";
import { listPieces, type ScriptedCase } from "./scripted-case.js";
import type { VocabularySpec } from "./vocabulary.js";

/** A prompt may cost this many tokens before a puppet that packs it pays for its start. */
export const PROMPT_BUDGET = 1500;
const MIN_LAG = 384;
/** Shorter tokens could be mistaken for the markers and trigger words that the server looks up. */
const MIN_PACKED = 32;
/** Tokenizing takes time in proportion to the number of packed tokens, and attention to the square of all. */
const MAX_STRETCHES = 500;

/** A template, and all else that cases must have in common to share a server. */
export interface TemplateConfig {
  template: string;
  serverArgs: readonly string[];
  format?: Format;
  /** The server has Ollama's API. Any other is given such a request as the chat request that means the same. */
  hasOllamaApi?: boolean;
  /** The special tokens. */
  vocabulary: VocabularySpec;
}

/** All that a puppet and its server are built from. */
export interface PuppetPlan {
  template: string;
  serverArgs: readonly string[];
  vocabulary: VocabularySpec;
  lag: number;
  context: number;
}

const contextFor = (tokens: number): number => Math.ceil((tokens + 1) / 1024) * 1024;

/** The puppet that most cases of a template share. */
export function basicPlan(
  { template, serverArgs, vocabulary }: TemplateConfig,
  more: VocabularySpec["tokens"],
): PuppetPlan {
  return {
    template,
    serverArgs,
    vocabulary: { ...vocabulary, tokens: [...vocabulary.tokens, ...more] },
    lag: MIN_LAG,
    context: contextFor(PROMPT_BUDGET + 2 * MIN_LAG),
  };
}

const UNPACKABLE = "[\\u{f0000}-\\u{fffff}\\0]+";

/** Joins neighbouring stretches, with the markers between them, until few are left. */
function longRuns(prompt: string, markers: string[]): string[] {
  const least = prompt.length / MAX_STRETCHES;
  const beforeMarker = new RegExp(`(?=${anyOf(markers)})`, "u");
  return prompt.split(new RegExp(UNPACKABLE, "u")).flatMap((part) => {
    const runs = [""];
    for (const stretch of part.split(beforeMarker))
      if ((runs.at(-1) ?? "").length >= least) runs.push(stretch);
      else runs[runs.length - 1] += stretch;
    return runs;
  });
}

/**
 * Makes tokens of the longest stretches between markers, so that thousands of characters cost one position. They stay
 * whole: the server looks for the longest first, and a part of a repeated text would match in the wrong place.
 * It packs no more than it must, so that the turns of one conversation mostly get the same puppet.
 */
function packed(prompt: string, markers: string[]): string[] {
  const stretches = prompt.split(new RegExp(`${anyOf(markers)}|${UNPACKABLE}`, "u"));
  const texts = stretches.length > MAX_STRETCHES ? longRuns(prompt, markers) : stretches;
  // A byte is a token, and so is the marker after each stretch.
  let tokensLeft = Buffer.byteLength(texts.join("")) + texts.length;
  const chosen = new Set<string>();
  for (const text of texts.toSorted((a, b) => b.length - a.length)) {
    if (tokensLeft <= PROMPT_BUDGET || text.length < MIN_PACKED) break;
    chosen.add(text);
    tokensLeft -= Buffer.byteLength(text) - 1;
  }
  return [...chosen];
}

/** A puppet with the pieces of one case, and with that case's prompt packed. */
export function ownPlan(scripted: ScriptedCase, prompt = ""): PuppetPlan {
  const { bos, eos, tokens } = scripted.config.vocabulary;
  const markers = [bos, eos, ...tokens.map(([text]) => text)];
  const pieces = [...listPieces(scripted, "word"), ...listPieces(scripted, "long")];
  return basicPlan(scripted.config, [
    ...pieces.map((text): [string, TokenType] => [text, TokenType.Normal]),
    ...packed(prompt, markers).map((text): [string, TokenType] => [text, TokenType.UserDefined]),
  ]);
}

/** The same puppet, with room for a script that needs `lag` in a prompt of `promptTokens`. */
export function resizedPlan(plan: PuppetPlan, lag: number, promptTokens: number): PuppetPlan {
  const roomy = Math.max(MIN_LAG, Math.ceil(lag / 128) * 128);
  return { ...plan, lag: roomy, context: contextFor(Math.max(promptTokens, PROMPT_BUDGET) + 2 * roomy) };
}
