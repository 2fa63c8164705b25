// Ollama lists a token that is part of a character as U+FFFD, once for each byte. The reply has the whole character.
import type { Reply } from "../../../core/reply.js";
import { stringifyJson, tryParseJson } from "../../../util/json.js";
import { BROKEN_BYTE } from "../logprobs.js";

const NOT_ASCII = /\P{ASCII}+/gu;
const CONTEXT = 12;
/** The reply has its stretches in nearly the same order, so a long text needs no search of all. */
const LOOK_AHEAD = 200;

/** A run of characters beyond ASCII, and what stands around it. */
interface Stretch {
  text: string;
  before: string;
  after: string;
}

const stretchAt = (whole: string, text: string, index: number): Stretch => ({
  text,
  before: whole.slice(Math.max(0, index - CONTEXT), index),
  after: whole.slice(index + text.length, index + text.length + CONTEXT),
});

function listStretches({ reasoning, content, calls }: Reply): Stretch[] {
  // Go escapes some characters that the model wrote plainly.
  const plainly = (json: string): string => stringifyJson(tryParseJson(json) ?? json);
  const texts = [reasoning, content, ...calls.flatMap((call) => [call.name, plainly(call.arguments)])];
  return texts.flatMap((whole) =>
    [...whole.matchAll(NOT_ASCII)].map((found) => stretchAt(whole, found[0], found.index)),
  );
}

/** Whether `whole` is what `listed` shows, with each of its broken bytes standing for any byte. */
function isListedAs(whole: string, listed: string): boolean {
  const shown = [...listed].flatMap((character) =>
    character === BROKEN_BYTE ? [undefined] : [...Buffer.from(character)],
  );
  const bytes = Buffer.from(whole);
  return bytes.length === shown.length && shown.every((byte, at) => byte === undefined || byte === bytes[at]);
}

function countShared(one: string[], other: string[]): number {
  const differsAt = one.findIndex((character, at) => character !== other[at]);
  return differsAt < 0 ? one.length : differsAt;
}

/** Only the ASCII next to a stretch counts, since other stretches may be broken too. */
function likeness(listed: Stretch, whole: Stretch): number {
  const backwards = (text: string): string[] => [...(/\p{ASCII}*$/u.exec(text)?.[0] ?? "")].reverse();
  const forwards = (text: string): string[] => [...(/^\p{ASCII}*/u.exec(text)?.[0] ?? "")];
  return (
    countShared(backwards(listed.before), backwards(whole.before)) +
    countShared(forwards(listed.after), forwards(whole.after))
  );
}

/** Undefined if the reply does not show what some broken bytes were. */
export function restoreCharacters(listed: string, reply: Reply): string | undefined {
  if (!listed.includes(BROKEN_BYTE)) return listed;
  const unused = listStretches(reply);
  let isComplete = true;
  const restored = listed.replace(NOT_ASCII, (text: string, index: number) => {
    const stretch = stretchAt(listed, text, index);
    const fitting = unused.slice(0, LOOK_AHEAD).filter((whole) => isListedAs(whole.text, text));
    // Among equally likely ones, the first is the one whose turn it is.
    const [best] = fitting.toSorted((a, b) => likeness(stretch, b) - likeness(stretch, a));
    if (best) unused.splice(unused.indexOf(best), 1);
    else if (text.includes(BROKEN_BYTE)) isComplete = false;
    return best?.text ?? text;
  });
  return isComplete ? restored : undefined;
}
