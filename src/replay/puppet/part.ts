// What the puppet is to say for one subject, and in which tokens.
import { readOutput, thinkingOpenOf } from "../../assert/trial.js";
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

/** The pieces of one kind that the puppet's vocabulary must have for this part. */
export const piecesOf = ({ cuts }: Part, wanted: "word" | "long"): string[] =>
  cuts.flatMap(({ pieces }) => pieces.filter(({ kind }) => kind === wanted).map(({ text }) => text));
