import { setTimeout as sleep } from "node:timers/promises";
import { asString, type JsonObject } from "../model/json.js";
import { asNumber } from "../model/number.js";
import type { Attempt } from "../model/observation.js";
import type { LogReader, Task } from "./log.js";
import {
  findTask,
  lengthOf,
  NOT_IN_LOG,
  sameTimings,
  shareWritten,
  telltales,
  timingsOf,
  unclaimed,
  wroteVerbatim,
} from "./match.js";

/** How long the log may trail a reply. */
const LOG_LAG_MS = 5000;
/** Time for other exchanges to claim their tasks, before one without timings picks from the rest. */
const SETTLE_MS = 300;
/** Watches the log from the start of one exchange, to find that exchange's task when it has ended. */
export class TaskWatch {
  readonly #tasks: Task[] = [];
  readonly #completions = new Set<string>();
  readonly #onStart = (task: Task): void => void this.#tasks.push(task);
  readonly #onCompletion = (id: string): void => void this.#completions.add(id);

  constructor(readonly log: LogReader) {
    log.setMaxListeners(0).on("start", this.#onStart).on("completion", this.#onCompletion);
  }

  close(): void {
    this.log.off("start", this.#onStart).off("completion", this.#onCompletion);
  }

  /** Waits for the log to catch up. Gives the task behind the reply, or why none can be named. */
  async find(attempt: Attempt, envelope: JsonObject, signal: AbortSignal): Promise<Task | string> {
    const timings = timingsOf(attempt, envelope);
    if (timings) return findTask(this.#tasks, attempt, envelope, await this.#timingsLogged(timings, signal));
    const words = telltales(attempt);
    const length = lengthOf(attempt);
    if (words.length === 0 && length === undefined) return findTask([], attempt, envelope);
    // Once the log names the completion, it has also shown the start of its task.
    const id = asString(envelope.id);
    const named = (): true | undefined => !id || this.#completions.has(id) || undefined;
    if (!(await this.log.waitFor(named, LOG_LAG_MS, signal))) return NOT_IN_LOG;
    // Its own task is either one that has ended, or one that the log has not yet brought to its end.
    const complete = (): boolean =>
      id !== "" &&
      length !== undefined &&
      this.#tasks.every((task) => task.finished || task.decoded > length);
    const evident = (): boolean => {
      const tasks = unclaimed(this.#tasks).filter(
        (task) =>
          shareWritten(words, task) === 1 &&
          (length === undefined || (task.decoded === length && wroteVerbatim(attempt, task))),
      );
      return words.length > 0 && tasks.length > 0 && tasks.every((task) => task.finished);
    };
    for (let waited = 0; waited < LOG_LAG_MS && !signal.aborted && !complete(); waited += SETTLE_MS) {
      await sleep(SETTLE_MS);
      if (evident()) break;
    }
    return findTask(this.#tasks, attempt, envelope, complete());
  }

  /** Tasks that began and ended in the same batches can have equal timings, so this also waits for such a twin. */
  async #timingsLogged(timings: JsonObject, signal: AbortSignal): Promise<boolean> {
    const mayBeTwin = (task: Task): boolean =>
      (task.predictedMs === undefined || !task.finished) &&
      task.decoded > 0 &&
      [0, 1].includes(asNumber(timings.predicted_n) - task.decoded);
    const ended = (task: Task): boolean => task.finished && sameTimings(task, timings);
    const settled = (): true | undefined =>
      (unclaimed(this.#tasks).some(ended) && !this.#tasks.some(mayBeTwin)) || undefined;
    return (await this.log.waitFor(settled, LOG_LAG_MS, signal)) === true;
  }
}
