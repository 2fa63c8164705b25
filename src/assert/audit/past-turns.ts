// The third conversion: earlier calls and results to prompt.

import { type Fault, tryOtherBuild } from "../../core/fault.js";
import type { PastMessage } from "../../core/history.js";
import type { ToolCall } from "../../core/reply.js";
import { asObject, type Json, tryParseJson } from "../../util/json.js";
import { alphanumeric } from "../../util/text.js";
import { GAPS, type Gap, toPastCall } from "./gap.js";

/** Room for the tags that a template puts around a call and around each value, as skeleton characters. */
const SLACK = 120;

/** Shorter reasoning could be a piece of the call itself. */
const SHORTEST_SURE_REASONING = 16;

/** A template's fault shows in every turn, and each gap costs a search of the whole prompt. Only a few are reported. */
const MAX_GAPS = 10;

const STRING_OR_OBJECT = tryOtherBuild(
  "The server gave the template a string where it takes an object. Either may be wrong: compare builds.",
);

/** The keys, strings and whole numbers in a value. Templates spell other literals in many ways. */
function leaves(value: Json | undefined): string[] {
  if (typeof value === "string" || typeof value === "bigint" || Number.isSafeInteger(value))
    return [String(value)];
  if (Array.isArray(value)) return value.flatMap(leaves);
  return Object.entries(asObject(value)).flatMap(([key, item]) => [key, ...leaves(item)]);
}

export const listCallWords = (call: ToolCall): string[] => leaves(tryParseJson(call.arguments));

/** Where the call's name stands with all its arguments near it. Failing that, the least that is lacking. */
function findCall(call: ToolCall, normalizedPrompt: string, from: number): number | string[] | undefined {
  const needle = alphanumeric(call.name);
  const values = listCallWords(call).map((leaf) => [leaf, alphanumeric(leaf)] as const);
  const reach = needle.length + SLACK + values.reduce((sum, [, bone]) => sum + bone.length + SLACK, 0);
  let least: string[] | undefined;
  for (
    let at = normalizedPrompt.indexOf(needle, from);
    at >= 0 && at < normalizedPrompt.length;
    at = normalizedPrompt.indexOf(needle, at + 1)
  ) {
    const near = normalizedPrompt.slice(Math.max(from, at - reach), at + reach);
    const lacking = values.filter(([, bone]) => !near.includes(bone)).map(([leaf]) => leaf);
    if (lacking.length === 0) return at + needle.length;
    if (!least || lacking.length < least.length) least = lacking;
  }
  return least;
}

/** Reasoning often names the calls that follow it, and must not be taken for them. */
function skipReasoning(
  { reasoning, calls: [call] }: PastMessage,
  normalizedPrompt: string,
  from: number,
): number {
  const thought = alphanumeric(reasoning);
  if (!call || thought.length < SHORTEST_SURE_REASONING || !thought.includes(alphanumeric(call.name)))
    return from;
  const found = findCall(call, normalizedPrompt, from);
  if (typeof found !== "number") return from;
  const start = normalizedPrompt.lastIndexOf(thought, found - 1);
  return start >= from && found <= start + thought.length ? start + thought.length : from;
}

const squeezed = (text: string): string => text.replace(/\s|\\+n/g, "");

/** Makes the test of whether `json` stands in the prompt as the content of a JSON string. */
function encodedAgainIn(prompt: string): (json: string) => boolean {
  // Most prompts have no such string at all, and searching a long one for every call is slow.
  if (!/"(?:\{(?:\s|\\n)*)?\\"/.test(prompt)) return () => false;
  const tight = squeezed(prompt);
  return (json) => json.includes('"') && tight.includes(squeezed(JSON.stringify(json)));
}

/**
 * Takes each item at its earliest place after the one before. If the prompt has them all in order, this
 * finds them, so it cannot accuse a correct template.
 */
export function missingTurns(history: PastMessage[], prompt: string, normalizedPrompt: string): Gap[] {
  const gaps: Gap[] = [];
  const encodedAgain = encodedAgainIn(prompt);
  const shownAnyway = (text: string): boolean =>
    history.some((message) => squeezed(message.text).includes(squeezed(text)));
  let cursor = 0;
  // Before this come the definitions, which have the same names and keys.
  let conversationStart = 0;
  const hasEnough = (grave: boolean): boolean => gaps.filter((gap) => gap.grave === grave).length >= MAX_GAPS;
  for (const message of history) {
    const { path, role, text, calls, answers } = message;
    if (hasEnough(true)) break;
    let callIndex: number | undefined;
    const gap = (grave: boolean, fault: Fault, shown: string, doubt?: Gap["doubt"]): number =>
      gaps.push({ grave, fault, doubt, in: `request.${path}`, text: shown, callIndex });
    const said = role === "user" ? normalizedPrompt.indexOf(alphanumeric(text), cursor) : -1;
    if (said >= 0) cursor = said + alphanumeric(text).length;
    conversationStart ||= cursor;
    cursor = skipReasoning(message, normalizedPrompt, cursor);
    for (const [index, call] of calls.entries()) {
      callIndex = index;
      const found = findCall(call, normalizedPrompt, cursor);
      const which = toPastCall(call);
      if (typeof found === "number") cursor = found;
      else if (found) gap(true, GAPS.argument(which), found.join(", "));
      else {
        const hasValues = listCallWords(call).length > 0;
        const standsEarlier =
          hasValues && typeof findCall(call, normalizedPrompt, conversationStart) === "number";
        gap(true, standsEarlier ? GAPS.callOrder(which) : GAPS.call(which), call.arguments);
      }
      if (encodedAgain(call.arguments) && !shownAnyway(call.arguments))
        gap(true, GAPS.argumentsTwice(which), call.arguments, STRING_OR_OBJECT);
    }
    if (answers === undefined) continue;
    // Some templates sort a turn's results by call, so the cursor stays before them.
    if (!normalizedPrompt.includes(alphanumeric(text), cursor)) {
      const standsEarlier = normalizedPrompt.includes(alphanumeric(text), conversationStart);
      gap(true, (standsEarlier ? GAPS.resultOrder : GAPS.result)({ id: answers }), text);
    } else if (
      text &&
      !hasEnough(false) &&
      encodedAgain(JSON.stringify(text)) &&
      !shownAnyway(JSON.stringify(text))
    )
      gap(false, GAPS.resultTwice({ id: answers }), text);
  }
  return gaps;
}
