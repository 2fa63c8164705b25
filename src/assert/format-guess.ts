// A format that a template only suggests is a guess, and a wrong guess would blame the model or the server for ours.

import type { Reading } from "../core/reading.js";
import type { Format } from "../formats/format.js";
import { isBroken } from "../formats/parser.js";
import { writesExactly } from "../formats/rewrite.js";
import { hasHabits } from "../oracle/probe.js";
import { renderWith } from "../oracle/rendering.js";
import { outsideCode } from "./markers.js";
import type { RuleContext } from "./rule-context.js";

/** What a marker looks like in any format: a tag, or capitals in brackets. */
const MARKUP = String.raw`<[^\s<>]{2,40}>|\[/?[A-Z][A-Z_ ]{2,40}\]`;

/** The model wrote syntax that its template knows, and that the format takes for text. */
function leavesTemplateSyntax(format: Format, reading: Reading, template: string): boolean {
  // A broken call is read as text, with all its tags. It is the other sign that decides about those.
  if (isBroken(reading)) return false;
  const known = [...format.markers, ...format.endTokens, ...format.callOpeners];
  return [...outsideCode(reading.reply.content, MARKUP)].some(
    ({ text }) => template.includes(text) && !known.some((marker) => text.startsWith(marker)),
  );
}

export function guessDoesNotFit(
  format: Format,
  reading: Reading,
  { observed, attempt, formats }: RuleContext,
): boolean {
  const { template } = observed;
  const { recognise } = format;
  if (template === undefined || !recognise.template.test(template)) return false;
  if (leavesTemplateSyntax(format, reading, template)) return true;
  const hasSecondSign =
    formats.fitsTemplate(format, template) ||
    reading.reply.calls.length > 0 ||
    recognise.prompt?.test(attempt.prompt ?? "") ||
    recognise.output?.test(attempt.raw ?? "");
  // An output that a token limit has ended departs from every format.
  const departs = reading.reply.finishReason !== "length" && isBroken(reading);
  return departs && !hasSecondSign;
}

/** The template writes calls, and no format reads them back. */
export function noFormatFits({ observed: { template }, formats }: RuleContext): boolean {
  if (template === undefined) return false;
  const { probed, format } = formats.readTemplate(template);
  return hasHabits(probed) && !format;
}

/** Whether the template would write what was read in the output in just the way that it stands there. */
export function isTemplatesOwn(
  { reply }: Reading,
  { observed, attempt, formats, tools }: RuleContext,
): boolean {
  if (observed.isTemplatesOwn !== undefined) return observed.isTemplatesOwn;
  const local = observed.template === undefined ? undefined : formats.readTemplate(observed.template).local;
  return (
    local !== undefined &&
    renderWith(local.render, writesExactly(local.habits, attempt.raw ?? "", reply, tools))
  );
}
