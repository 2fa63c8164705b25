import { setTimeout as sleep } from "node:timers/promises";
import type { Attempt } from "../../../core/observation.js";
import { asNumber, asString, type JsonObject } from "../../../util/json.js";
import type { LogReader, Task } from "../log/reader.js";
import { failedTasksFor, isBareParseError, sameOutput } from "./failed-tasks.js";
import {
  claim,
  extractReplyWords,
  findTask,
  finishedLength,
  IN_DOUBT,
  NOT_IN_LOG,
  readTimings,
  sameCounts,
  sameTimings,
  shareWritten,
  unclaimed,
  wroteVerbatim,
} from "./match.js";

/** How long the log may trail a reply. */
const LOG_LAG_MS = 5000;
/** Time for other exchanges to claim their tasks, before one without timings picks from the rest. */
export const SETTLE_MS = 300;
/** Many errors come before any task has started, so the log is not awaited for long after one. */
const ERROR_LAG_MS = 3 * SETTLE_MS;

/** The watches that were open when each task began. */
const watchesByTask = new WeakMap<Task, TaskWatch[]>();

/** Watches the log from the start of one exchange, to find that exchange's task when it has ended. */
export class TaskWatch {
  readonly #tasks: Task[] = [];
  readonly #completions = new Set<string>();
  readonly #beganAt = performance.now();
  #endedAt = Infinity;
  /** Set while the exchange has failed and has no task. Other failed exchanges must reckon with it. */
  #failed: Attempt | undefined;
  readonly #onStart = (task: Task): void => {
    this.#tasks.push(task);
    watchesByTask.set(task, [...(watchesByTask.get(task) ?? []), this]);
  };
  readonly #onCompletion = (id: string): void => void this.#completions.add(id);

  constructor(readonly log: LogReader) {
    log.setMaxListeners(0).on("start", this.#onStart).on("completion", this.#onCompletion);
  }

  close(): void {
    this.#endedAt = Math.min(this.#endedAt, performance.now());
    this.log.off("start", this.#onStart).off("completion", this.#onCompletion);
    // Tasks and watches refer to one another, and would keep every overlapping exchange in memory.
    this.#tasks.length = 0;
  }

  /**
   * Waits for the log to catch up. Gives the task behind the reply, or why none can be named.
   * `promptTokens` is for a failed reply, which does not say how long its prompt was.
   */
  async find(
    attempt: Attempt,
    envelope: JsonObject,
    signal: AbortSignal,
    promptTokens?: Promise<number | undefined>,
  ): Promise<Task | string> {
    this.#endedAt = performance.now();
    const timings = readTimings(attempt, envelope);
    if (timings) return findTask(this.#tasks, attempt, envelope, await this.#timingsLogged(timings, signal));
    if (!attempt.failure || attempt.reply?.finishReason) return this.#findByText(attempt, envelope, signal);

    const failed = { ...attempt };
    this.#failed = failed;
    failed.promptTokens ??= await promptTokens;
    const found =
      (await this.#findByFailure(failed, signal)) ?? (await this.#findByText(attempt, envelope, signal));
    if (typeof found === "object") this.#failed = undefined;
    return found;
  }

  async #findByText(attempt: Attempt, envelope: JsonObject, signal: AbortSignal): Promise<Task | string> {
    const words = extractReplyWords(attempt);
    const length = finishedLength(attempt);
    if (words.length === 0 && length === undefined) return findTask([], attempt, envelope);
    const id = asString(envelope.id);
    const candidates = await this.#candidates(attempt, id, signal);
    if (!candidates) return NOT_IN_LOG;
    // Its own task is either one that has ended, or one that the log has not yet brought to its end.
    const complete = (): boolean =>
      id !== "" &&
      length !== undefined &&
      candidates().every((task) => task.finished || task.decoded > length);
    for (let waited = 0; waited < LOG_LAG_MS && !signal.aborted && !complete(); waited += SETTLE_MS) {
      await sleep(SETTLE_MS);
      if (isEvident(attempt, candidates())) break;
    }
    return findTask(candidates(), attempt, envelope, complete());
  }

  /** Waits until the log has shown the start of the reply's task. Gives the tasks among which that is. */
  async #candidates(attempt: Attempt, id: string, signal: AbortSignal): Promise<(() => Task[]) | undefined> {
    const isNamed = (): boolean => !id || this.#completions.has(id);
    // Newer builds do not log a whole reply, so only its counts and its text show that the log has reached it.
    const withSameCounts = (): Task[] =>
      attempt.mode === "whole" ? unclaimed(this.#tasks).filter((task) => sameCounts(task, attempt)) : [];
    const wroteIt = (task: Task): boolean => task.finished && wroteVerbatim(attempt, task);
    await this.#waitUntil(() => isNamed() || withSameCounts().some(wroteIt), LOG_LAG_MS, signal);
    if (await this.#waitUntil(isNamed, SETTLE_MS, signal)) return () => this.#tasks;
    return withSameCounts().length > 0 ? withSameCounts : undefined;
  }

  /** Whether the log made the condition true in time. */
  async #waitUntil(condition: () => boolean, timeoutMs: number, signal: AbortSignal): Promise<boolean> {
    return (await this.log.waitFor(() => condition() || undefined, timeoutMs, signal)) === true;
  }

  /** Undefined if no task has failed in this way. */
  async #findByFailure(attempt: Attempt, signal: AbortSignal): Promise<Task | string | undefined> {
    const certainToBeLogged = attempt.failure && isBareParseError(attempt.failure);
    const maxWaitMs = certainToBeLogged ? LOG_LAG_MS : ERROR_LAG_MS;
    const hasWords = extractReplyWords(attempt).length > 0;
    let candidates: Task[] = [];
    for (let waited = 0; waited < maxWaitMs && !signal.aborted; waited += SETTLE_MS) {
      const decodedBefore = new Map(this.#tasks.map((task) => [task, task.decoded]));
      await sleep(SETTLE_MS);
      candidates = failedTasksFor(attempt, this.#tasks);
      const [first, ...others] = candidates;
      if (!first) {
        if (isEvident(attempt, this.#tasks)) return undefined;
        continue;
      }
      // A task that never ends was cut off only if it has also stopped growing.
      const stopped = first.finished || first.decoded === decodedBefore.get(first);
      const alone = others.every((other) => sameOutput(other, first) || this.#isLeftToLater(other));
      if (stopped && alone && (hasWords || !this.#isContested(first))) return claim(first, attempt);
    }
    return candidates.length > 0 && !hasWords ? IN_DOUBT : undefined;
  }

  #mayOwn(task: Task): boolean {
    if (this.#endedAt === Infinity) return !task.finished;
    return this.#failed !== undefined && failedTasksFor(this.#failed, [task]).length > 0;
  }

  #otherOwners(task: Task): TaskWatch[] {
    return (watchesByTask.get(task) ?? []).filter((watch) => watch !== this && watch.#mayOwn(task));
  }

  #isContested(task: Task): boolean {
    return this.#otherOwners(task).some((watch) => watch.#beganAt < this.#endedAt);
  }

  /** A client that tries again at once starts another task, which fails before the first has been claimed. */
  #isLeftToLater(task: Task): boolean {
    return this.#otherOwners(task).some((watch) => watch.#beganAt > this.#endedAt);
  }

  /** Tasks that began and ended in the same batches can have equal timings, so this also waits for such a twin. */
  async #timingsLogged(timings: JsonObject, signal: AbortSignal): Promise<boolean> {
    const mayBeTwin = (task: Task): boolean => {
      const endIsUnread = task.predictedMs === undefined || !task.finished;
      const tokensBehind = asNumber(timings.predicted_n) - task.decoded;
      return endIsUnread && task.decoded > 0 && (tokensBehind === 0 || tokensBehind === 1);
    };
    const endedAlike = (task: Task): boolean => task.finished && sameTimings(task, timings);
    const isSettled = (): boolean => unclaimed(this.#tasks).some(endedAlike) && !this.#tasks.some(mayBeTwin);
    return this.#waitUntil(isSettled, LOG_LAG_MS, signal);
  }
}

/** Whether tasks have written all of the reply's text, and have all ended. */
function isEvident(attempt: Attempt, tasks: Task[]): boolean {
  const words = extractReplyWords(attempt);
  const length = finishedLength(attempt);
  const fitsLength = (task: Task): boolean =>
    length === undefined || (task.decoded === length && wroteVerbatim(attempt, task));
  const writers = unclaimed(tasks).filter((task) => fitsLength(task) && shareWritten(words, task) === 1);
  return words.length > 0 && writers.length > 0 && writers.every((task) => task.finished);
}
