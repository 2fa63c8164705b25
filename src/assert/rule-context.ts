// What a rule looks at: one attempt, with all the evidence about it.

import type { ParsingFacts, ServerError } from "../core/engine-traits.js";
import type { Expectation } from "../core/expectation.js";
import type { Advice, Fault } from "../core/fault.js";
import { type PastMessage, readHistory } from "../core/history.js";
import type { Attempt, Observed } from "../core/observation.js";
import type { Reading } from "../core/reading.js";
import type { ToolCall } from "../core/reply.js";
import { declaredTools, type Tool } from "../core/request.js";
import type { Finding } from "../core/result.js";
import type { Subject } from "../core/subject.js";
import type { Format } from "../formats/format.js";
import type { Registry } from "../formats/registry.js";
import { readOutput, recogniseFormat, startsInThinking } from "../formats/subject-reading.js";
import { outputClosesThinking, promptOpensThinking } from "../formats/thinking.js";
import { comparableFields } from "./comparable-fields.js";
import type { Previous } from "./conversations.js";
import { guessDoesNotFit, isTemplatesOwn, noFormatFits } from "./format-guess.js";
import { findOutputCut, type OutputCut } from "./output-cut.js";
import type { RuleProperties } from "./rule-properties.js";
import { findTaughtKey, type TaughtKey } from "./taught-keys.js";

export interface RuleContext {
  subject: Subject;
  observed: Observed;
  attempt: Attempt;
  /** How the server was told to read the output. */
  parsing: ParsingFacts;
  formats: Registry;
  tools: Tool[];
  history: PastMessage[];
  /** For an exchange that continues another. */
  previous?: Previous;
  format?: Format;
  /** The template suggested a format that does not fit, so there is neither a format nor a reading. */
  formatInDoubt?: boolean;
  /** The format does not fit because the prompt teaches another key, which the model wrote. */
  taughtKey?: TaughtKey;
  /** The content begins as the reasoning of an earlier reply to the same question. */
  repeatsReasoning?: boolean;
  thinkingOpen: boolean;
  /** What the attempt's failure says. */
  error?: ServerError;
  /** What ended the output, if the model did not. */
  cut?: OutputCut;
  /** The reference parser's reading, where the raw output and its format are known. */
  reading?: Reading;
  /** The format is derived, and the output is not one that its template writes in just that way. */
  readingInDoubt?: boolean;
  /** The part of that reading with which every correct server must agree. */
  reference?: Expectation;
}

/** What a rule reports. Once it is weighed and worded, it is a finding. */
export type Verdict = Pick<Finding, "severity" | "layer" | "evidence" | "caused_by"> & {
  fault: Fault;
  advice: Advice[];
  /** The earlier reply's call that brought the fault in. */
  stemsFrom?: ToolCall;
  /** It is an error even in a case that is there to test a parser. */
  failsAnyCase?: boolean;
  /** Its params differ from turn to turn, but in one conversation it is the same fault. */
  recurs?: boolean;
  /** No other finding of its exchange explains it, although its rule often follows from another. */
  standsAlone?: boolean;
};

export interface Rule extends RuleProperties {
  id: string;
  /** The fault in a sentence or two, and how its layer is decided. The manual's table is checked against these. */
  description: string;
  blames: string;
  /** `contexts` holds every attempt of the result, for rules that compare them. */
  check(context: RuleContext, contexts: readonly RuleContext[]): Verdict[];
}

/** A live model need not be of the family that the case was written for. */
const hasOwnOutput = ({ subject, observed }: RuleContext): boolean =>
  (observed.author === "script" && !observed.requestOnly) || observed === subject.recorded;

/** The context with its format, and with the reference parser's reading, as far as those are known. */
function withReading(context: RuleContext, cutOff: boolean): RuleContext {
  const { subject, observed, attempt, formats } = context;
  const { raw, prompt } = attempt;
  const { template } = observed;
  const ownOutput = hasOwnOutput(context);
  const format = ownOutput
    ? recogniseFormat(subject, formats, template, prompt)
    : formats.recognise({ template, prompt, output: raw });
  const isNamed = ownOutput && subject.format !== undefined && !subject.recorded;
  if (!isNamed && !subject.formatDeclaration && noFormatFits(context))
    return { ...context, formatInDoubt: true };
  if (!format) return context;

  const byOutput = ownOutput ? startsInThinking(subject, format) : outputClosesThinking(format, raw ?? "");
  const thinkingOpen = prompt === undefined ? byOutput : promptOpensThinking(format, prompt);
  const withFormat = { ...context, format, thinkingOpen };
  if (raw === undefined) return withFormat;
  const reading = readOutput(subject, format, raw, thinkingOpen, cutOff);
  if (reading.malformations.some(({ pastLimit }) => pastLimit)) return withFormat;
  const taughtKey = isNamed ? undefined : findTaughtKey(format, reading, context);
  if (taughtKey) return { ...context, formatInDoubt: true, taughtKey };
  if (!isNamed && guessDoesNotFit(format, reading, context)) return { ...context, formatInDoubt: true };
  const readingInDoubt = format.derived && !isTemplatesOwn(reading, context);
  return { ...withFormat, reading, readingInDoubt, reference: comparableFields(withFormat, reading) };
}

export function buildRuleContext(
  subject: Subject,
  observed: Observed,
  attempt: Attempt,
  formats: Registry,
): RuleContext {
  const bare: RuleContext = {
    subject,
    observed,
    attempt,
    formats,
    tools: declaredTools(subject.request),
    history: readHistory(subject.request),
    thinkingOpen: false,
    parsing: observed.engine.parsingFacts(observed.serverArgs, subject.request),
    error: attempt.failure && observed.engine.classifyError(attempt.failure),
  };
  const isSubjectsOwn = hasOwnOutput(bare) && !attempt.laterChoice;
  const cutOff = isSubjectsOwn ? subject.cutOff : attempt.reply?.finishReason === "length";
  const context = withReading(bare, cutOff);
  return { ...context, cut: findOutputCut(context, cutOff) };
}
