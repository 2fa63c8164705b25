// A rendered turn ends in tokens that are no part of the model's output. A template does not say which they are.
import { anyOf } from "../util/text.js";
import { listMarkers, listWords } from "./markers.js";
import { PROBE } from "./probe-turns.js";
import { EOS_TOKEN } from "./rendering.js";
import type { WrittenTurn } from "./turn.js";

const textAfter = (text: string, word: string): string => text.slice(text.lastIndexOf(word) + word.length);

/** Where an answer is wrapped in markers, the first of those after it only closes the wrapper. */
function findAnswerEnd(answerTail: string, callTails: string[], betweenTurns: string[]): string | undefined {
  const words = listWords(answerTail);
  const separators = words.filter((word) => betweenTurns.includes(word));
  return (
    separators.find((word) => callTails.some((tail) => tail.includes(word))) ?? separators[0] ?? words.at(-1)
  );
}

/** Each text with which a turn may end, from its end token on. The longest comes first. */
export function findEndings(answer: WrittenTurn, withCalls: WrittenTurn[]): string[] {
  const betweenTurns = [EOS_TOKEN, ...listMarkers(answer.promptEnd)];
  const answerTail = textAfter(answer.text, PROBE.content);
  const callTails = withCalls.map(({ text }) => textAfter(text, PROBE.values[1]));
  const answerEnd = findAnswerEnd(answerTail, callTails, betweenTurns);
  if (answerEnd === undefined) return [];
  const anyEnd = new RegExp(anyOf([answerEnd, ...betweenTurns]));
  const afterCalls = callTails.flatMap((tail) => {
    // Some models end their calls with another token than their answers, to say that they wait for a result.
    const end = anyEnd.exec(tail)?.[0] ?? listMarkers(tail).at(-1);
    return end === undefined ? [] : tail.slice(tail.indexOf(end));
  });
  const endings = [answerTail.slice(answerTail.indexOf(answerEnd)), ...afterCalls].map((ending) =>
    ending.trimEnd(),
  );
  return [...new Set(endings)].sort((a, b) => b.length - a.length);
}

/** Some templates begin the next turn unasked, with markers that depend on their switches. */
export function withoutEnding(text: string, endings: readonly string[]): string {
  const starts = endings.flatMap((ending) => {
    const start = text.lastIndexOf(ending);
    const rest = text.slice(start + ending.length);
    return start >= 0 && listWords(rest).length === listMarkers(rest).length ? start : [];
  });
  return text.slice(0, starts[0]);
}
