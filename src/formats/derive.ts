// Derives the declaration of a format from the outputs that its template wrote.
import { findClosingTag, listMarkers, listWords } from "../oracle/markers.js";
import type { Habits } from "../oracle/probe.js";
import { PROBE } from "../oracle/probe-turns.js";
import { EOS_TOKEN } from "../oracle/rendering.js";
import { derivedFormat } from "./declared-format.js";
import { deriveCalls, splitSharedStart } from "./derive-calls.js";
import type { Format, Thinking } from "./format.js";
import { THINK_TAGS } from "./scan/turn.js";

/** The text between the reasoning and what follows it. Undefined if the output shows no reasoning. */
function afterReasoning(text: string, next: string): string | undefined {
  const start = text.indexOf(PROBE.reasoning);
  return start < 0 ? undefined : text.slice(start + PROBE.reasoning.length, text.indexOf(next, start));
}

function deriveThinking({ answer, call }: Habits["samples"], template: string): Thinking | undefined {
  const shown = [answer, call].find(({ text }) => text.includes(PROBE.reasoning));
  if (!shown) return findClosingTag(THINK_TAGS.open, template) ? THINK_TAGS : undefined;
  const written = shown.text.slice(0, shown.text.indexOf(PROBE.reasoning)).trim();
  const lastLine = shown.promptEnd.trimEnd().split("\n").at(-1) ?? "";
  const open = written || (listMarkers(lastLine).at(-1) ?? lastLine);
  const beforeAnswer = afterReasoning(answer.text, PROBE.content);
  const beforeCall = afterReasoning(call.text, PROBE.names[0]);
  const [shared] = splitSharedStart(beforeAnswer ?? "", beforeCall ?? "");
  const close = shared || listWords(beforeAnswer ?? beforeCall ?? "")[0];
  return open && close ? { open, close } : undefined;
}

function withoutThinking(text: string, thinking: Thinking | undefined): string {
  const close = thinking ? text.indexOf(thinking.close) : -1;
  return thinking && close >= 0 ? text.slice(close + thinking.close.length) : text;
}

function deriveAnswer(text: string): { open: string; close?: string } | undefined {
  const [open, close] = text.split(PROBE.content).map((side) => side.trim());
  return open ? { open, close: close || undefined } : undefined;
}

/** Undefined if the calls have none of the shapes that can be derived. */
export function deriveFormat({ template, samples }: Habits): Format | undefined {
  const thinking = deriveThinking(samples, template);
  const [answer = "", call = "", twoCalls, numbers] = [
    samples.answer,
    samples.call,
    samples.twoCalls,
    samples.numbers,
  ].map((sample) => sample && withoutThinking(sample.text, thinking));
  const calls = deriveCalls({ call, twoCalls, numbers });
  if (!calls) return undefined;

  const outputs = samples.answer.text + samples.call.text;
  // A template that forgets to end its calls goes on with the token that begins a turn, as the prompt shows it.
  const { endToken, promptEnd } = samples.call;
  const ofCall = endToken && !promptEnd.includes(endToken) ? endToken : undefined;
  const ends = [...new Set([samples.answer.endToken, ofCall])].filter((token) => token !== undefined);
  // A token that also stands inside an output only ends a message. A server could take it for the end of the turn.
  const endTokens = ends.filter((token) => !outputs.includes(token));
  const syntax = {
    calls: { syntax: "pattern", ...calls },
    thinking,
    answer: deriveAnswer(answer),
    endTokens: endTokens.length > 0 ? endTokens : [EOS_TOKEN],
  };
  const isFixed = (marker: string): boolean => !/probe/i.test(marker) && !ends.includes(marker);
  const tokens = [...new Set(listMarkers((thinking?.open ?? "") + outputs))].filter(isFixed);
  return derivedFormat("derived", syntax, tokens);
}
