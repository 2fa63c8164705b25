// What a rule looks at: one attempt, with all the evidence about it.

import type { Format } from "../formats/format.js";
import { parseOutput } from "../formats/parser.js";
import { outputClosesThinking, promptOpensThinking, type Registry } from "../formats/registry.js";
import { PAST_NESTING_LIMIT } from "../formats/scan/values.js";
import type { Expectation } from "../model/expectation.js";
import { historyOf, type PastMessage } from "../model/history.js";
import type { Attempt, Observed } from "../model/observation.js";
import type { Reading } from "../model/reading.js";
import type { ToolCall } from "../model/reply.js";
import { declaredTools, type Tool } from "../model/request.js";
import type { Finding } from "../model/result.js";
import type { Subject } from "../model/subject.js";
import type { Previous } from "./conversations.js";
import { settledByReading } from "./settled.js";

export interface Trial {
  subject: Subject;
  observed: Observed;
  attempt: Attempt;
  formats: Registry;
  tools: Tool[];
  history: PastMessage[];
  /** For an exchange that continues another. */
  previous?: Previous;
  format?: Format;
  thinkingOpen: boolean;
  /** The reference parser's reading, where the raw output and its format are known. */
  reading?: Reading;
  /** The part of that reading with which every sound server must agree. */
  reference?: Expectation;
}

export type Verdict = Omit<Finding, "rule"> & {
  /** The earlier reply's call that brought the fault in. */
  stemsFrom?: ToolCall;
};

export interface Rule {
  id: string;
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

export function trialOf(subject: Subject, observed: Observed, attempt: Attempt, formats: Registry): Trial {
  const { raw, prompt } = attempt;
  const { template } = observed;
  // A live model need not be of the family that the case was written for.
  const ownOutput = observed.author === "script" || observed === subject.recorded;
  const format = ownOutput
    ? formatOf(subject, formats, template, prompt)
    : formats.recognise({ template, prompt, output: raw });
  const trial: Trial = {
    subject,
    observed,
    attempt,
    formats,
    tools: declaredTools(subject.request),
    history: historyOf(subject.request),
    format,
    thinkingOpen: false,
  };
  if (!format) return trial;
  if (prompt !== undefined) trial.thinkingOpen = promptOpensThinking(format, prompt);
  else
    trial.thinkingOpen = ownOutput
      ? thinkingOpenOf(subject, format)
      : outputClosesThinking(format, raw ?? "");
  if (raw === undefined) return trial;
  const cutOff = ownOutput ? subject.cutOff : attempt.reply?.finishReason === "length";
  const reading = readOutput(subject, format, raw, trial.thinkingOpen, cutOff);
  if (reading.malformations.some(({ message }) => message === PAST_NESTING_LIMIT)) return trial;
  trial.reading = reading;
  trial.reference = settledByReading(trial, trial.reading);
  return trial;
}
