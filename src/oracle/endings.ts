// A rendered turn ends in tokens that are no part of the model's output. A template does not say which they are.
import { anyOf } from "../util/text.js";
import { listMarkers, listWords } from "./markers.js";
import { PROBE } from "./probe-turns.js";
import { EOS_TOKEN } from "./rendering.js";
import type { WrittenTurn } from "./turn.js";

const textAfter = (text: string, word: string): string => text.slice(text.lastIndexOf(word) + word.length);

/** Where an answer is wrapped in markers, the first of those after it only closes the wrapper. */
function findAnswerEnd({ text }: WrittenTurn, betweenTurns: string[]): string | undefined {
  const words = listWords(textAfter(text, PROBE.content));
  return words.find((word) => betweenTurns.includes(word)) ?? words.at(-1);
}

/** Each text with which a turn may end, from its end token on. The longest comes first. */
export function findEndings(answer: WrittenTurn, withCalls: WrittenTurn[]): string[] {
  const betweenTurns = [EOS_TOKEN, ...listMarkers(answer.promptEnd)];
  const answerEnd = findAnswerEnd(answer, betweenTurns);
  if (answerEnd === undefined) return [];
  const anyEnd = new RegExp(anyOf([answerEnd, ...betweenTurns]));
  const tails = [
    textAfter(answer.text, PROBE.content),
    ...withCalls.map(({ text }) => textAfter(text, PROBE.values[1])),
  ];
  const endings = tails.flatMap((tail) => {
    // Some models end their calls with another token than their answers, to say that they wait for a result.
    const end = anyEnd.exec(tail)?.[0] ?? listMarkers(tail).at(-1);
    return end === undefined ? [] : tail.slice(tail.indexOf(end)).trimEnd();
  });
  return [...new Set(endings)].sort((a, b) => b.length - a.length);
}

export function withoutEnding(text: string, endings: readonly string[]): string {
  const ending = endings.find((each) => text.trimEnd().endsWith(each));
  return ending === undefined ? text : text.trimEnd().slice(0, -ending.length);
}
