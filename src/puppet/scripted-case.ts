// What the puppet is to say for one subject, and in which tokens.

import type { Skipped } from "../core/observation.js";
import { DEFAULT_CUTS } from "../core/options.js";
import type { Reading, Span } from "../core/reading.js";
import type { Subject } from "../core/subject.js";
import { plainAnswer } from "../formats/plain-answer.js";
import { readOutput, startsInThinking } from "../formats/subject-reading.js";
import { promptOpensThinking, templateHasThinking } from "../formats/thinking.js";
import type { ModelHeader } from "../templates/model-file.js";
import type { TemplateConfig } from "./plan.js";
import type { RunOptions } from "./run-options.js";
import { splitIntoPieces } from "./script.js";
import { endingWith, vocabularyFor } from "./special-tokens.js";
import { buildTokenizations, type Tokenization, type TokenizationOptions } from "./tokenizations.js";

export interface ScriptedCase {
  subject: Subject;
  output: string;
  config: TemplateConfig;
  reading?: Reading;
  spans: Span[];
  tokenizations: Tokenization[];
}

export function buildScriptedCase(
  subject: Subject,
  output: string,
  config: TemplateConfig,
  options: TokenizationOptions,
): ScriptedCase {
  const { format, vocabulary } = config;
  const reading =
    format && readOutput(subject, format, output, startsInThinking(subject, format), subject.cutOff);
  const spans = reading?.spans ?? [{ type: "content", start: 0, end: output.length }];
  const markers = [vocabulary.eos, ...vocabulary.tokens.map(([text]) => text)];
  const inArguments = format?.markersInArguments?.filter((marker) => markers.includes(marker));
  const first = splitIntoPieces(output, markers, spans, inArguments);
  const tokenizations = buildTokenizations(first, [vocabulary.eos, ...(format?.endTokens ?? [])], options);
  const isTranslated = subject.api === "ollama" && !config.hasOllamaApi;
  const sent: Subject = isTranslated ? { ...subject, api: "chat", native: undefined } : subject;
  return { subject: sent, output, config, reading, spans, tokenizations };
}

/** For a subject without output: a plain answer that fits the end of its prompt. */
export function answeringPlainly(
  { subject, config }: Pick<ScriptedCase, "subject" | "config">,
  prompt = "",
): ScriptedCase {
  const { format } = config;
  const thinkingOpen = format !== undefined && promptOpensThinking(format, prompt);
  const answered = { ...subject, thinkingOpen, cutOff: false };
  return buildScriptedCase(answered, plainAnswer(format, thinkingOpen), config, { cuts: 0, seed: 0 });
}

/** With a model's header, the puppet has the special tokens of that model. */
export function scriptSubject(
  subject: Subject,
  { model, ...rendering }: Omit<TemplateConfig, "vocabulary"> & { model?: ModelHeader },
  { stream = true, cuts = DEFAULT_CUTS, seed = 1 }: RunOptions,
): ScriptedCase {
  const vocabulary = endingWith(vocabularyFor(rendering.format, rendering.template, model), subject.endToken);
  const config = { ...rendering, vocabulary };
  if (subject.output === undefined) return answeringPlainly({ subject, config });
  const mayCut = stream && !subject.onlyUpTo;
  return buildScriptedCase(subject, subject.output, config, { cuts: mayCut ? cuts : 0, seed });
}

export const hasThinking = ({ spans }: ScriptedCase): boolean =>
  spans.some(({ type }) => type === "reasoning");

/** Whether the output begins inside a think block or has one, be it empty. */
export function usesThinking(scripted: ScriptedCase): boolean {
  const { subject, output, config } = scripted;
  const { format } = config;
  const opensItself = format?.thinking !== undefined && output.trimStart().startsWith(format.thinking.open);
  return hasThinking(scripted) || opensItself || (format !== undefined && startsInThinking(subject, format));
}

export const isRequestOnly = ({ subject }: ScriptedCase): boolean => subject.output === undefined;

export const REQUEST_ONLY_NOTE =
  "It has no output, so it got a plain answer. Only its request and its prompt were judged";

export const skipUnwritableThinking = (scripted: ScriptedCase): Skipped | undefined =>
  hasThinking(scripted) && !templateHasThinking(scripted.config.format, scripted.config.template)
    ? { skipped: "The output has thinking, and this template has none." }
    : undefined;

/** The pieces of one kind that the puppet's vocabulary must have for this case. */
export const listPieces = ({ tokenizations }: ScriptedCase, wanted: "word" | "long"): string[] =>
  tokenizations.flatMap(({ pieces }) => pieces.filter(({ kind }) => kind === wanted).map(({ text }) => text));
