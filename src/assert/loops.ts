// Finds calls that come again and again: in one reply, or over the turns of a conversation.
import type { PastMessage } from "../core/history.js";
import type { ToolCall } from "../core/reply.js";
import { asArray, asObject, type JsonObject, stringifyJson, tryParseJson } from "../util/json.js";

const LONGEST_CYCLE = 8;
/** Fewer calls or rounds than these may be a retry. */
const FEWEST_CALLS = 5;
const FEWEST_ROUNDS = 3;
/** Shell tools put these in front of every result. They differ each time, and tell the model nothing. */
const RUN_STAMP = /(?:Chunk ID: \w+|Wall time: [\d.]+|duration_seconds\\*": ?[\d.]+)/g;

export interface Loop {
  /** The calls of one round. */
  calls: ToolCall[];
  rounds: number;
}

const callKey = ({ name, arguments: text }: ToolCall): string =>
  stringifyJson([name, tryParseJson(text) ?? text]);

const isLoop = (length: number, cycle: number): boolean =>
  length >= Math.max(FEWEST_CALLS, FEWEST_ROUNDS * cycle);

/** The longest stretch of a reply's calls that repeats itself with the shortest cycle. */
export function findLoopInReply(calls: readonly ToolCall[]): Loop | undefined {
  if (calls.length < FEWEST_CALLS) return undefined;
  const keys = calls.map(callKey);
  for (let cycle = 1; cycle <= LONGEST_CYCLE; cycle++) {
    let [length, longest, end] = [cycle, cycle, cycle];
    for (let index = cycle; index < keys.length; index++) {
      length = keys[index] === keys[index - cycle] ? length + 1 : cycle;
      if (length > longest) [longest, end] = [length, index + 1];
    }
    const start = end - longest;
    if (isLoop(longest, cycle))
      return { calls: calls.slice(start, start + cycle), rounds: Math.floor(longest / cycle) };
  }
  return undefined;
}

interface Step {
  calls: ToolCall[];
  /** The places of its results among the messages. */
  results: number[];
}

/** The turns since the user last spoke, the newest first. */
function listSteps(history: readonly PastMessage[]): Step[] {
  const steps: Step[] = [];
  let results: number[] = [];
  for (let index = history.length - 1; index >= 0; index--) {
    const { role, calls = [] } = history[index] ?? {};
    if (role === "user" || (role === "assistant" && calls.length === 0)) break;
    if (role === "tool") results.push(index);
    if (role !== "assistant") continue;
    steps.push({ calls, results });
    results = [];
  }
  return steps;
}

/** A loop that `calls` go on with, and whose results have been the same in every round. */
export function findLoopOverTurns(
  request: JsonObject,
  history: readonly PastMessage[],
  calls: ToolCall[],
): Loop | undefined {
  if (calls.length === 0) return undefined;
  const steps = [{ calls, results: [] }, ...listSteps(history)];
  const messages = asArray(request.messages);
  // The content itself, since two screenshots have the same text.
  const readResults = ({ results }: Step): string =>
    stringifyJson(results.map((index) => asObject(messages[index]).content)).replace(RUN_STAMP, "");

  function repeats(index: number, cycle: number): boolean {
    const [step, earlier] = [steps[index], steps[index + cycle]];
    if (!step || !earlier || step.calls.map(callKey).join() !== earlier.calls.map(callKey).join())
      return false;
    // The reply's own calls have no results yet.
    return index === 0 || readResults(step) === readResults(earlier);
  }

  for (let cycle = 1; cycle <= LONGEST_CYCLE; cycle++) {
    let length = cycle;
    while (repeats(length - cycle, cycle)) length++;
    if (!isLoop(length, cycle)) continue;
    const round = steps.slice(0, cycle).toReversed();
    return { calls: round.flatMap((step) => step.calls), rounds: Math.floor(length / cycle) };
  }
  return undefined;
}
