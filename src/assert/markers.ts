import { CodeTracker } from "../formats/code-tracker.js";
import type { Format } from "../formats/format.js";
import { anyOf } from "../util/text.js";

/** How special tokens are commonly spelt, in known formats or not. */
const SPECIAL = String.raw`<\|[\w"]+\|>|<｜[^\s｜<>]+｜>`;

/** The markers of these formats that ordinary text is unlikely to hold. `</s>` is also HTML. */
export function markerPattern(formats: readonly Format[]): string {
  const thinking = formats.flatMap((format) =>
    format.thinking ? [format.thinking.open, format.thinking.close] : [],
  );
  const tokens = formats.flatMap(({ markers, endTokens }) => [...markers, ...endTokens]);
  return `${SPECIAL}|${anyOf(tokens.filter((token) => token !== "</s>" && !thinking.includes(token)))}`;
}

/** A pattern for any of these names, where it is not a part of a longer one. */
export const wholeName = (names: readonly string[]): string =>
  String.raw`(?<![\w-])(?:${anyOf(names)})(?![\w-])`;

/** A word in brackets, such as `[ARGS]`, is also what a usage line or a placeholder looks like. */
export const isWordLike = (marker: string): boolean => /^\[\/?\w+\]$/.test(marker);

/** A name without the tokens stuck to it, and without what follows them, such as a Harmony channel. */
export const withoutMarkers = (name: string): string =>
  name.replace(/^(?:<[^>]*>|\[[A-Z_]+\])+|(?:<|\[[A-Z_]+\]).*/gs, "").trim();

/** The matches of a pattern that stand outside code fences and inline code. */
export function* outsideCode(text: string, pattern: string): Generator<{ text: string; offset: number }> {
  const code = new CodeTracker();
  let tracked = 0;
  for (const { 0: match, index } of text.matchAll(new RegExp(pattern, "g"))) {
    code.add(text.slice(tracked, index));
    tracked = index;
    if (!code.inCode) yield { text: match, offset: index };
  }
}
