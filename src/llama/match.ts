// No log line holds both a task id and a completion id, so a reply finds its task by timings and content.
import { asObject, asString, type JsonObject } from "../model/json.js";
import type { Attempt } from "../model/observation.js";
import { anyOf } from "../model/text.js";
import { joinPieces, type Task } from "./log.js";

/** The log rounds to hundredths of a millisecond. */
const ROUNDING_MS = 0.0051;

export const NOT_IN_LOG =
  "the log does not show this reply. Check that --server-log is this server's log, run with --verbose";
const NO_TOKENS = "the log shows no tokens. Start llama-server with --verbose";
const IN_DOUBT = "it could not be told apart from other output in the log";

const REPLACEMENT_BYTES = Buffer.from("\ufffd").toString("latin1");

const claimed = new WeakSet<Task>();

function wordsOf(text: string): string[] {
  const unescaped = text.replace(/\\u([0-9a-f]{4})|\\./gi, (_, hex) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : " ",
  );
  return unescaped.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The words that the model must have written for this reply, however badly the server parsed them. */
export function telltales({ reply, failure }: Attempt): string[] {
  const quoted = /Failed to parse input at pos \d+: (.*)/s.exec(failure?.message ?? "")?.[1] ?? "";
  const calls = reply?.calls.flatMap((call) => [call.name, call.arguments]) ?? [];
  const words = [reply?.reasoning ?? "", reply?.content ?? "", ...calls].flatMap(wordsOf);
  // A reply that broke off may end in half a word. Servers add think tags, and respell Python's None.
  const whole = reply?.finishReason ? words : words.slice(0, -1);
  return [...whole, ...wordsOf(quoted)].filter((word) => word !== "think" && word !== "null");
}

export function shareWritten(words: string[], task: Task): number {
  const text = joinPieces(task.tokens);
  // A backslash is an escape in some formats and plain text in others.
  const written = new Set([...wordsOf(text), ...wordsOf(JSON.stringify(text))]);
  return words.length === 0 ? 1 : words.filter((word) => written.has(word)).length / words.length;
}

export function sameTimings(task: Task, { prompt_ms, predicted_ms, predicted_n }: JsonObject): boolean {
  const near = (logged: number | undefined, replied: unknown): boolean =>
    Math.abs(Number(logged) - Number(replied)) < ROUNDING_MS;
  return (
    near(task.promptMs, prompt_ms) &&
    near(task.predictedMs, predicted_ms) &&
    (task.tokens.length === 0 || task.decoded === predicted_n)
  );
}

export const unclaimed = (tasks: Task[]): Task[] => tasks.filter((task) => !claimed.has(task));

/** The reply's timings, if it ran to its end. */
export function timingsOf(attempt: Attempt, envelope: JsonObject): JsonObject | undefined {
  const timings = asObject(envelope.timings);
  return attempt.reply?.finishReason && timings.predicted_ms !== undefined ? timings : undefined;
}

/**
 * Claims the task behind a reply, or says why none can be named with certainty. `complete` means that
 * `tasks` has every task that could have the same timings.
 */
export function findTask(
  tasks: Task[],
  attempt: Attempt,
  envelope: JsonObject,
  complete = true,
): Task | string {
  const words = telltales(attempt);
  const timings = timingsOf(attempt, envelope);
  if (!timings && words.length === 0) return "the reply holds nothing to find it by in the log";
  const candidates = unclaimed(tasks).filter((task) => !timings || sameTimings(task, timings));
  if (candidates.length > 0 && candidates.every((task) => task.finished && task.tokens.length === 0))
    return NO_TOKENS;
  // A faulty parser garbles words, so where timings leave one task, half of them confirm it.
  const needed = timings && complete && candidates.length === 1 ? 0.5 : 1;
  const found = candidates.filter((task) => shareWritten(words, task) >= needed);
  const [task] = found;
  if (!task) return timings && candidates.length > 0 ? IN_DOUBT : NOT_IN_LOG;
  if (found.some((other) => !other.finished || joinPieces(other.tokens) !== joinPieces(task.tokens)))
    return IN_DOUBT;
  if (task.tokens.length !== task.decoded) return "the log lacks some of its tokens";
  claimed.add(task);
  // Whatever reads a log as text, such as a terminal or a paste, spoils tokens that hold half a character.
  if (
    task.tokens.some(({ piece }) => piece.includes(REPLACEMENT_BYTES)) &&
    !JSON.stringify(attempt.reply).includes("\ufffd")
  )
    return "the log went through something that replaced its split characters. Use the file that --log-file writes";
  return task;
}

/** The server cuts its output at a stop word, but has logged the word's tokens by then. */
export function cutAtStop(text: string, { stop }: JsonObject): string {
  const words = [stop].flat().map(asString).filter(Boolean);
  return text.slice(0, new RegExp(anyOf(words)).exec(text)?.index);
}
