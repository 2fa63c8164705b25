// No log line holds both a task id and a completion id, so a reply finds its task by counts and content.

import type { Attempt } from "../../../core/observation.js";
import { asNumber, asObject, type Json, type JsonObject, tryParseJson } from "../../../util/json.js";
import { chosenTokens, joinPieces, type Task } from "../log/reader.js";

/** The log rounds to hundredths of a millisecond. */
const ROUNDING_MS = 0.0051;

export const NOT_IN_LOG =
  "the log does not show this reply. Check that --server-log is this server's log, run with -lv 5";
const NO_TOKENS = "the log shows no tokens. Start llama-server with -lv 5";
export const IN_DOUBT = "it could not be told apart from other output in the log";

const REPLACEMENT_BYTES = Buffer.from("\ufffd").toString("latin1");

const claimed = new WeakSet<Task>();

function splitWords(text: string): string[] {
  const unescaped = text.replace(/\\u([0-9a-f]{4})|\\./gi, (_, hex) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : " ",
  );
  return unescaped.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The words that the model must have written for this reply, however badly the server parsed them. */
export function extractReplyWords({ reply, failure }: Attempt): string[] {
  const quoted = /Failed to parse input at pos \d+: (.*)/s.exec(failure?.message ?? "")?.[1] ?? "";
  const calls = reply?.calls.flatMap((call) => [call.name, call.arguments]) ?? [];
  const words = [reply?.reasoning ?? "", reply?.content ?? "", ...calls].flatMap(splitWords);
  // A reply that broke off may end in half a word. Servers add think tags, and respell Python's None.
  const whole = reply?.finishReason ? words : words.slice(0, -1);
  return [...whole, ...splitWords(quoted)].filter((word) => word !== "think" && word !== "null");
}

export function shareWritten(words: string[], task: Task): number {
  const text = joinPieces(task.tokens);
  // A backslash is an escape in some formats and plain text in others.
  const written = new Set([...splitWords(text), ...splitWords(JSON.stringify(text))]);
  return words.length === 0 ? 1 : words.filter((word) => written.has(word)).length / words.length;
}

const stringsIn = (value: Json | undefined): string[] =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/** Whether the task wrote the reply's texts as they stand. That tells outputs apart that have the same words. */
export const wroteVerbatim = (attempt: Attempt, task: Task): boolean =>
  holdsReply(joinPieces(task.tokens), attempt);

export function holdsReply(text: string, { reply }: Attempt): boolean {
  const values = reply?.calls.flatMap((call) => stringsIn(tryParseJson(call.arguments) ?? "")) ?? [];
  const inOrder = [reply?.reasoning.trim() ?? "", reply?.content.trim() ?? "", ...values];
  let from = 0;
  for (const value of inOrder) {
    const escaped = JSON.stringify(value).slice(1, -1);
    const places = [text.indexOf(value, from), text.indexOf(escaped, from)].filter((place) => place >= 0);
    if (places.length === 0) return false;
    from = Math.min(...places);
  }
  return true;
}

/** The number of tokens behind a reply that ran to its end. */
export const finishedLength = ({ reply, completionTokens }: Attempt): number | undefined =>
  reply?.finishReason ? completionTokens : undefined;

export function sameTimings(task: Task, { prompt_ms, predicted_ms, predicted_n }: JsonObject): boolean {
  const near = (logged: number | undefined, replied: unknown): boolean =>
    Math.abs(Number(logged) - asNumber(replied)) < ROUNDING_MS;
  return (
    near(task.promptMs, prompt_ms) &&
    near(task.predictedMs, predicted_ms) &&
    (task.tokens.length === 0 || task.decoded === predicted_n)
  );
}

/** For a reply without timings. A task that has not ended may still reach the reply's length. */
export function sameCounts(task: Task, attempt: Attempt): boolean {
  const length = finishedLength(attempt);
  if (length === undefined || task.promptTokens !== attempt.promptTokens) return false;
  return task.finished ? task.decoded === length : task.decoded <= length;
}

export const unclaimed = (tasks: Task[]): Task[] => tasks.filter((task) => !claimed.has(task));

/** The reply's timings, if it ran to its end. */
export function readTimings(attempt: Attempt, envelope: JsonObject): JsonObject | undefined {
  const timings = asObject(envelope.timings);
  return attempt.reply?.finishReason && timings.predicted_ms !== undefined ? timings : undefined;
}

/**
 * Claims the task behind a reply, or says why none can be named with certainty. `complete` means that
 * `tasks` has every task that could have the same counts.
 */
export function findTask(
  tasks: Task[],
  attempt: Attempt,
  envelope: JsonObject,
  complete = true,
): Task | string {
  const words = extractReplyWords(attempt);
  const timings = readTimings(attempt, envelope);
  // The Messages and Responses APIs give no timings, only the number of tokens.
  const length = finishedLength(attempt);
  const counted = timings !== undefined || length !== undefined;
  const countsSuffice = timings !== undefined || (counted && complete);
  if (words.length === 0 && !countsSuffice) return "the reply holds nothing to find it by in the log";

  const hasTokens = (task: Task): boolean => task.tokens.length > 0;
  const fitsCounts = (task: Task): boolean =>
    timings
      ? sameTimings(task, timings)
      : length === undefined || task.decoded === length || !hasTokens(task);
  const candidates = unclaimed(tasks).filter(fitsCounts);
  if (candidates.length > 0 && candidates.every((task) => task.finished && !hasTokens(task)))
    return NO_TOKENS;
  const possible = timings ? candidates : candidates.filter(hasTokens);

  // A faulty parser garbles words, so where the counts leave one task, half of them confirm it.
  const countsLeaveOne = counted && complete && possible.length === 1;
  const neededShare = countsLeaveOne ? 0.5 : 1;
  const withWords = possible.filter((task) => shareWritten(words, task) >= neededShare);
  const found = counted ? preferVerbatim(withWords, attempt) : withWords;

  const [task] = found;
  if (!task) return counted && possible.length > 0 ? IN_DOUBT : NOT_IN_LOG;
  const output = joinPieces(task.tokens);
  const allAgree = found.every((other) => other.finished && joinPieces(other.tokens) === output);
  return allAgree ? claim(task, attempt) : IN_DOUBT;
}

function preferVerbatim(tasks: Task[], attempt: Attempt): Task[] {
  if (tasks.length < 2) return tasks;
  const verbatim = tasks.filter((task) => wroteVerbatim(attempt, task));
  return verbatim.length > 0 ? verbatim : tasks;
}

/** Takes a task for a reply, so that no other gets it. Says why its tokens cannot be used, if they cannot. */
export function claim(task: Task, attempt: Attempt): Task | string {
  // A token is read only once another record follows it, which a killed server may not have written.
  const unread = task.finished ? 0 : 1;
  if (task.tokens.length < task.decoded - unread || task.tokens.length > task.decoded)
    return "the log lacks some of its tokens";
  if (chosenTokens(task).length === 0) return "the log shows no token from before the failure";
  claimed.add(task);
  // Whatever reads a log as text, such as a terminal or a paste, spoils tokens that hold half a character.
  const hasReplacedBytes = task.tokens.some(({ piece }) => piece.includes(REPLACEMENT_BYTES));
  if (hasReplacedBytes && !JSON.stringify(attempt.reply).includes("\ufffd"))
    return "the log went through something that replaced its split characters. Use the file that --log-file writes";
  return task;
}
