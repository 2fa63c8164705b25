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

/** Such a marker closes a call. A template that forgets its end token may stop right after it. */
const standsBetweenCalls = (marker: string | undefined, withCalls: WrittenTurn[]): boolean =>
  withCalls.some(
    ({ text }) => marker && text.slice(0, Math.max(0, text.indexOf(PROBE.names[1]))).includes(marker),
  );

/** A marker that recurs before the last one, as Kimi K3's `<|close|>` does, closes elements and not the turn. */
function closesElements(marker: string, answerTail: string): boolean {
  const markers = listMarkers(answerTail);
  return marker !== markers.at(-1) && markers.indexOf(marker) !== markers.lastIndexOf(marker);
}

/** Each text with which a turn may end, from its end token on. The longest comes first. */
export function findEndings(answer: WrittenTurn, withCalls: WrittenTurn[]): string[] {
  const answerTail = textAfter(answer.text, PROBE.content);
  const separators = listMarkers(answer.promptEnd).filter((marker) => !closesElements(marker, answerTail));
  const betweenTurns = [EOS_TOKEN, ...separators];
  const callTails = withCalls.map(({ text }) => textAfter(text, PROBE.values[1]));
  const answerEnd = findAnswerEnd(answerTail, callTails, betweenTurns);
  // A template may leave its last answer open. After calls, only its name then tells an end token from a closing marker.
  if (answerEnd === undefined)
    return [...new Set(callTails.flatMap(listMarkers))].filter((marker) => /eos|eot/i.test(marker));
  const anyEnd = new RegExp(anyOf([answerEnd, ...betweenTurns]));
  const afterCalls = callTails.flatMap((tail) => {
    // Some models end their calls with another token than their answers, to say that they wait for a result.
    const lastMarker = listMarkers(tail).at(-1);
    const end =
      anyEnd.exec(tail)?.[0] ?? (standsBetweenCalls(lastMarker, withCalls) ? undefined : lastMarker);
    return end === undefined ? [] : tail.slice(tail.indexOf(end));
  });
  const endings = [answerTail.slice(answerTail.indexOf(answerEnd)), ...afterCalls].map((ending) =>
    ending.trimEnd(),
  );
  return [...new Set(endings)].sort((a, b) => b.length - a.length);
}

/** Some templates begin the next turn unasked, with markers that depend on their switches. */
export function splitOffEnding(
  turn: string,
  endings: readonly string[],
): { text: string; endToken?: string } {
  const [start] = endings.flatMap((ending) => {
    const found = turn.lastIndexOf(ending);
    const rest = turn.slice(found + ending.length);
    return found >= 0 && listWords(rest).length === listMarkers(rest).length ? found : [];
  });
  return start === undefined
    ? { text: turn }
    : { text: turn.slice(0, start), endToken: listWords(turn.slice(start))[0] };
}
