// What a rule looks at: one attempt, with all the evidence about it.

import type { Format } from "../formats/format.js";
import { parseOutput } from "../formats/parser.js";
import { outputClosesThinking, promptOpensThinking, type Registry } from "../formats/registry.js";
import type { ParsingFacts, ServerError } from "../model/engine-traits.js";
import type { Expectation } from "../model/expectation.js";
import type { Advice, Fault } from "../model/fault.js";
import { historyOf, type PastMessage } from "../model/history.js";
import type { Attempt, Observed } from "../model/observation.js";
import type { Reading } from "../model/reading.js";
import type { ToolCall } from "../model/reply.js";
import { declaredTools, type Tool } from "../model/request.js";
import type { Finding } from "../model/result.js";
import type { Subject } from "../model/subject.js";
import type { Previous } from "./conversations.js";
import { guessDoesNotFit } from "./format-guess.js";
import { findOutputCut, type OutputCut } from "./output-cut.js";
import { settledByReading } from "./settled.js";

export interface Trial {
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
  thinkingOpen: boolean;
  /** What the attempt's failure says. */
  error?: ServerError;
  /** What ended the output, if the model did not. */
  cut?: OutputCut;
  /** The reference parser's reading, where the raw output and its format are known. */
  reading?: Reading;
  /** The part of that reading with which every sound server must agree. */
  reference?: Expectation;
}

/** What a rule reports. Once it is weighed and worded, it is a finding. */
export type Verdict = Pick<Finding, "severity" | "layer" | "evidence" | "former_rule" | "caused_by"> & {
  fault: Fault;
  advice: Advice[];
  /** The earlier reply's call that brought the fault in. */
  stemsFrom?: ToolCall;
  /** It is an error even in a case that is there to test a parser. */
  failsAnyCase?: boolean;
};

export interface Rule {
  id: string;
  /** The fault in a sentence or two, and how its layer is decided. The manual's table is checked against these. */
  description: string;
  blames: string;
  /** `trials` holds every attempt of the result, for rules that compare them. */
  check(trial: Trial, trials: readonly Trial[]): Verdict[];
}

export function formatOf(
  subject: Subject,
  formats: Registry,
  template?: string,
  prompt?: string,
): Format | undefined {
  return formats.recognise({
    format: subject.format,
    templateFile: subject.template,
    output: subject.output,
    template,
    prompt,
  });
}

/** Whether the subject's own output began inside a think block. */
export function thinkingOpenOf(subject: Subject, format: Format): boolean {
  return subject.thinkingOpen ?? outputClosesThinking(format, subject.output ?? "");
}

export function readOutput(
  subject: Subject,
  format: Format,
  raw: string | string[],
  thinkingOpen: boolean,
  cutOff: boolean,
): Reading {
  const reading = parseOutput(format, raw, { tools: declaredTools(subject.request), thinkingOpen, cutOff });
  if (cutOff) reading.reply.finishReason = "length";
  return reading;
}

/** A live model need not be of the family that the case was written for. */
const hasOwnOutput = ({ subject, observed }: Trial): boolean =>
  (observed.author === "script" && !observed.requestOnly) || observed === subject.recorded;

/** The trial with its format, and with the reference parser's reading, as far as those are known. */
function withReading(trial: Trial, cutOff: boolean): Trial {
  const { subject, observed, attempt, formats } = trial;
  const { raw, prompt } = attempt;
  const { template } = observed;
  if (observed.formatVerified === false) return { ...trial, formatInDoubt: true };
  const ownOutput = hasOwnOutput(trial);
  const format = ownOutput
    ? formatOf(subject, formats, template, prompt)
    : formats.recognise({ template, prompt, output: raw });
  if (!format) return trial;

  const byOutput = ownOutput ? thinkingOpenOf(subject, format) : outputClosesThinking(format, raw ?? "");
  const thinkingOpen = prompt === undefined ? byOutput : promptOpensThinking(format, prompt);
  const withFormat = { ...trial, format, thinkingOpen };
  if (raw === undefined) return withFormat;
  const reading = readOutput(subject, format, raw, thinkingOpen, cutOff);
  if (reading.malformations.some(({ pastLimit }) => pastLimit)) return withFormat;
  const isNamed = ownOutput && subject.format !== undefined && !subject.recorded;
  if (!isNamed && guessDoesNotFit(format, reading, trial)) return { ...trial, formatInDoubt: true };
  return { ...withFormat, reading, reference: settledByReading(withFormat, reading) };
}

export function trialOf(subject: Subject, observed: Observed, attempt: Attempt, formats: Registry): Trial {
  const bare: Trial = {
    subject,
    observed,
    attempt,
    formats,
    tools: declaredTools(subject.request),
    history: historyOf(subject.request),
    thinkingOpen: false,
    parsing: observed.engine.parsingFacts(observed.serverArgs, subject.request),
    error: attempt.failure && observed.engine.classifyError(attempt.failure),
  };
  const cutOff = hasOwnOutput(bare) ? subject.cutOff : attempt.reply?.finishReason === "length";
  const trial = withReading(bare, cutOff);
  return { ...trial, cut: findOutputCut(trial, cutOff) };
}
