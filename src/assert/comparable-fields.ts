// A false accusation is worse than a miss. This decides how much of a reading a server can be held to.

import { type Expectation, FIELDS, type Field, toExpectation } from "../core/expectation.js";
import type { Reading } from "../core/reading.js";
import { isPrefilled, readToolChoice } from "../core/request.js";
import { toolNamed } from "../formats/format.js";
import { isBroken } from "../formats/parser.js";
import { templateHasThinking } from "../formats/thinking.js";
import type { RuleContext } from "./rule-context.js";

const TEXT: Field[] = ["content", "reasoning_content"];

/** Whether the server was asked to leave thinking in the content. Undefined where its settings are unknown. */
export function keepsThinkingInContent({ parsing, attempt, format }: RuleContext): boolean | undefined {
  // With thinking off, a server does not look for it, so whatever the model still thinks stays in the content.
  const stillThinks = attempt.reply?.content.trimStart().startsWith(format?.thinking?.open ?? "<think>");
  return (parsing.thinkingOff && stillThinks) || parsing.keepsReasoningInContent;
}

/** Whether the server was asked to look for calls at all. */
export function looksForCalls({ subject, parsing, tools }: RuleContext): boolean {
  return tools.length > 0 && readToolChoice(subject.request).mode !== "none" && parsing.parsesCalls;
}

/** A server builds its parser from the template, so it cannot know a syntax that only the model writes. */
export function templateLacksFormat({ observed, format, formats }: RuleContext): boolean {
  const { template, author } = observed;
  if (author !== "model" || template === undefined) return false;
  return !format || !(formats.fitsTemplate(format, template) ?? format.recognise.template.test(template));
}

/** Whether the output can fairly be read with another value in this field. */
export function isOpen({ reading }: RuleContext, field: Field): boolean {
  return reading?.ambiguities.some(({ fields }) => fields.includes(field)) ?? false;
}

function fieldsInDoubt(context: RuleContext, reading: Reading): Field[] {
  const { reply, ambiguities } = reading;
  const { subject, observed, parsing, attempt, format } = context;
  const { request } = subject;
  const callsInDoubt =
    reply.calls.length > 0 &&
    (!looksForCalls(context) ||
      reply.calls.some((call) => !toolNamed(context, call.name)) ||
      (reply.calls.length > 1 && request.parallel_tool_calls === false));
  if (
    callsInDoubt ||
    templateLacksFormat(context) ||
    isBroken(reading) ||
    isPrefilled(request) ||
    !parsing.parsesCalls ||
    (reply.calls.length === 0 && observed.engine.imposedFormat?.(attempt.raw ?? ""))
  )
    return [...FIELDS];

  const fields = ambiguities.flatMap((ambiguity) => ambiguity.fields);
  const thinkingMarker = format?.thinking?.close ?? format?.markers[0] ?? "";
  const looksKept = thinkingMarker !== "" && attempt.reply?.content.includes(thinkingMarker);
  if (keepsThinkingInContent(context) ?? looksKept) fields.push(...TEXT);
  if (reply.reasoning && observed.template !== undefined && !templateHasThinking(format, observed.template))
    fields.push(...TEXT);
  // A server may hold back the start of a marker at a cut, strip a fence around JSON, or show the end token.
  if (reply.finishReason === "length" || request.response_format || parsing.showsSpecialTokens)
    fields.push(...TEXT);
  return fields;
}

export function comparableFields(context: RuleContext, reading: Reading): Expectation {
  return toExpectation(reading.reply, new Set(fieldsInDoubt(context, reading)));
}
