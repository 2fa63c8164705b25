// No log line holds both a task id and a completion id, so a reply finds its task by timings and content.
import { setTimeout as sleep } from "node:timers/promises";
import { asObject, asString, type JsonObject } from "../model/json.js";
import type { Attempt } from "../model/observation.js";
import { joinPieces, type LogReader, type Task } from "./log.js";

/** How long the log may trail a reply. */
const LOG_LAG_MS = 5000;
/** Time for other exchanges to claim their tasks, before one without timings picks from the rest. */
const SETTLE_MS = 300;
/** The log rounds to hundredths of a millisecond. */
const ROUNDING_MS = 0.0051;

const NOT_IN_LOG =
  "the log does not show this reply. Check that --server-log is this server's log, run with --verbose";
const NO_TOKENS = "the log shows no tokens. Start llama-server with --verbose";
const IN_DOUBT = "it could not be told apart from other output in the log";

const claimed = new WeakSet<Task>();

function wordsOf(text: string): string[] {
  const unescaped = text.replace(/\\u([0-9a-f]{4})|\\./gi, (_, hex) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : " ",
  );
  return unescaped.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The words that the model must have written for this reply, however badly the server parsed them. */
function telltales({ reply, failure }: Attempt): string[] {
  const quoted = /Failed to parse input at pos \d+: (.*)/s.exec(failure?.message ?? "")?.[1] ?? "";
  const calls = reply?.calls.flatMap((call) => [call.name, call.arguments]) ?? [];
  const words = [reply?.reasoning ?? "", reply?.content ?? "", ...calls].flatMap(wordsOf);
  // A reply that broke off may end in half a word. Servers add think tags, and respell Python's None.
  const whole = reply?.finishReason ? words : words.slice(0, -1);
  return [...whole, ...wordsOf(quoted)].filter((word) => word !== "think" && word !== "null");
}

function shareWritten(words: string[], task: Task): number {
  const text = joinPieces(task.tokens);
  // A backslash is an escape in some formats and plain text in others.
  const written = new Set([...wordsOf(text), ...wordsOf(JSON.stringify(text))]);
  return words.length === 0 ? 1 : words.filter((word) => written.has(word)).length / words.length;
}

function sameTimings(task: Task, { prompt_ms, predicted_ms, predicted_n }: JsonObject): boolean {
  const near = (logged: number | undefined, replied: unknown): boolean =>
    Math.abs(Number(logged) - Number(replied)) < ROUNDING_MS;
  return (
    near(task.promptMs, prompt_ms) &&
    near(task.predictedMs, predicted_ms) &&
    (task.tokens.length === 0 || task.decoded === predicted_n)
  );
}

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

  /** The task behind the reply, or why none can be named with certainty. */
  async find(attempt: Attempt, envelope: JsonObject, signal: AbortSignal): Promise<Task | string> {
    const words = telltales(attempt);
    const timings = asObject(envelope.timings);
    const found =
      attempt.reply?.finishReason && timings.predicted_ms !== undefined
        ? await this.#byTimings(timings, words, signal)
        : await this.#byContent(asString(envelope.id), words, signal);
    if (typeof found === "string") return found;
    const [task] = found;
    if (!task || found.some((other) => joinPieces(other.tokens) !== joinPieces(task.tokens))) return IN_DOUBT;
    if (task.tokens.length !== task.decoded) return "the log lacks some of its tokens";
    claimed.add(task);
    return task;
  }

  #unclaimed(): Task[] {
    return this.#tasks.filter((task) => !claimed.has(task));
  }

  async #byTimings(timings: JsonObject, words: string[], signal: AbortSignal): Promise<Task[] | string> {
    const matching = (): Task[] =>
      this.#unclaimed().filter((task) => task.finished && sameTimings(task, timings));
    // Tasks that began and ended in the same batches can have equal timings. Wait until such a twin has ended too.
    const mayBeTwin = (task: Task): boolean =>
      task.predictedMs === undefined &&
      task.decoded > 0 &&
      [0, 1].includes(Number(timings.predicted_n) - task.decoded);
    const settled = (): true | undefined =>
      (matching().length > 0 && !this.#tasks.some(mayBeTwin)) || undefined;
    const alone = await this.log.waitFor(settled, LOG_LAG_MS, signal);
    const tasks = matching();
    if (tasks.length === 0) return NOT_IN_LOG;
    if (tasks.every((task) => task.tokens.length === 0)) return NO_TOKENS;
    // A faulty parser garbles words, so where timings leave one task, half of them confirm it.
    const needed = alone && tasks.length === 1 ? 0.5 : 1;
    return tasks.filter((task) => shareWritten(words, task) >= needed);
  }

  async #byContent(completion: string, words: string[], signal: AbortSignal): Promise<Task[] | string> {
    if (words.length === 0) return "the reply holds nothing to find it by in the log";
    // Once the log names the completion, it has also shown the start of its task.
    const named = (): true | undefined => !completion || this.#completions.has(completion) || undefined;
    if (!(await this.log.waitFor(named, LOG_LAG_MS, signal))) return NOT_IN_LOG;
    const matching = (): Task[] => this.#unclaimed().filter((task) => shareWritten(words, task) === 1);
    for (let waited = 0; waited < LOG_LAG_MS && !signal.aborted; waited += SETTLE_MS) {
      await sleep(SETTLE_MS);
      const tasks = matching();
      if (tasks.length > 0 && tasks.every((task) => task.finished)) return tasks;
    }
    return matching().length > 0 ? IN_DOUBT : NOT_IN_LOG;
  }
}
