// A failed reply has no counts, and often no words. Its task is known by having failed in the same way.
import type { Attempt, Failure } from "../../../core/observation.js";
import { joinPieces, type Task } from "../log/reader.js";
import { extractReplyWords, shareWritten, unclaimed } from "./match.js";

/** A parse error that does not quote the output. */
export const isBareParseError = ({ message }: Failure): boolean =>
  message.startsWith("The model produced output that does not match");

function failedAlike(task: Task, failure: Failure): boolean {
  if (failure.kind === "connection") return !task.finished;
  if (!task.finished) return false;
  if (isBareParseError(failure)) return task.unparsed === true;
  return Boolean(task.error && failure.message.startsWith(task.error));
}

/** The unclaimed tasks that can be behind a failed attempt, oldest first. */
export function failedTasksFor(attempt: Attempt, tasks: Task[]): Task[] {
  const { failure, promptTokens } = attempt;
  if (!failure) return [];
  const words = extractReplyWords(attempt);
  const samePrompt = (task: Task): boolean =>
    promptTokens === undefined || task.promptTokens === undefined || task.promptTokens === promptTokens;
  return unclaimed(tasks).filter(
    (task) => failedAlike(task, failure) && samePrompt(task) && shareWritten(words, task) === 1,
  );
}

export const sameOutput = (one: Task, other: Task): boolean =>
  joinPieces(one.tokens) === joinPieces(other.tokens);
