// What the puppet is to say for one subject, and in which tokens.
import { readOutput, thinkingOpenOf } from "../../assert/trial.js";
import { plainAnswer } from "../../formats/plain-answer.js";
import { promptOpensThinking } from "../../formats/registry.js";
import type { Span } from "../../model/reading.js";
import type { Subject } from "../../model/subject.js";
import { type Cut, type CutOptions, cutsOf } from "./cuts.js";
import type { Setting } from "./plan.js";
import { cutOutput } from "./script.js";

export interface Part {
  subject: Subject;
  output: string;
  setting: Setting;
  spans: Span[];
  cuts: Cut[];
}

export function partOf(subject: Subject, output: string, setting: Setting, options: CutOptions): Part {
  const { format, vocabulary } = setting;
  const reading =
    format && readOutput(subject, format, output, thinkingOpenOf(subject, format), subject.cutOff);
  const spans = reading?.spans ?? [{ type: "content", start: 0, end: output.length }];
  const markers = [vocabulary.eos, ...vocabulary.tokens.map(([text]) => text)];
  const inArguments = format?.markersInArguments?.filter((marker) => markers.includes(marker));
  const first = cutOutput(output, markers, spans, inArguments);
  const cuts = cutsOf(first, [vocabulary.eos, ...(format?.endTokens ?? [])], options);
  return { subject, output, setting, spans, cuts };
}

/** For a subject without output: a plain answer that fits the end of its prompt. */
export function answeringPlainly({ subject, setting }: Pick<Part, "subject" | "setting">, prompt = ""): Part {
  const { format } = setting;
  const thinkingOpen = format !== undefined && promptOpensThinking(format, prompt);
  const answered = { ...subject, thinkingOpen, cutOff: false };
  return partOf(answered, plainAnswer(format, thinkingOpen), setting, { cuts: 0, seed: 0 });
}

export const hasThinking = ({ spans }: Part): boolean => spans.some(({ type }) => type === "reasoning");

export const isRequestOnly = ({ subject }: Part): boolean => subject.output === undefined;

/** The pieces of one kind that the puppet's vocabulary must have for this part. */
export const piecesOf = ({ cuts }: Part, wanted: "word" | "long"): string[] =>
  cuts.flatMap(({ pieces }) => pieces.filter(({ kind }) => kind === wanted).map(({ text }) => text));
