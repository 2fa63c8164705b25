// A format that a template only suggests is a guess, and a wrong guess would blame the model or the server for ours.

import type { Reading } from "../core/reading.js";
import type { Format } from "../formats/format.js";
import { outsideCode } from "./markers.js";
import type { RuleContext } from "./rule-context.js";

/** What a marker looks like in any format: a tag, or capitals in brackets. */
const MARKUP = String.raw`<[^\s<>]{2,40}>|\[/?[A-Z][A-Z_ ]{2,40}\]`;

/** The model wrote syntax that its template knows, and that the format takes for text. */
function leavesTemplateSyntax(format: Format, { reply, malformations }: Reading, template: string): boolean {
  // A broken call is read as text, with all its tags. It is the other sign that decides about those.
  if (malformations.some(({ intentClear }) => !intentClear)) return false;
  const known = [...format.markers, ...format.endTokens, ...format.callOpeners];
  return [...outsideCode(reply.content, MARKUP)].some(
    ({ text }) => template.includes(text) && !known.some((marker) => text.startsWith(marker)),
  );
}

export function guessDoesNotFit(
  format: Format,
  reading: Reading,
  { observed, attempt }: RuleContext,
): boolean {
  const { template, formatVerified } = observed;
  const { recognise } = format;
  if (template === undefined || !recognise.template.test(template)) return false;
  if (leavesTemplateSyntax(format, reading, template)) return true;
  const hasSecondSign =
    formatVerified ||
    reading.reply.calls.length > 0 ||
    recognise.prompt?.test(attempt.prompt ?? "") ||
    recognise.output?.test(attempt.raw ?? "");
  // An output that a token limit has ended departs from every format.
  const departs =
    reading.reply.finishReason !== "length" && reading.malformations.some(({ intentClear }) => !intentClear);
  return departs && !hasSecondSign;
}
