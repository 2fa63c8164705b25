// The verbose log is the only place that shows the raw output of a stream.
import { EventEmitter } from "node:events";

export interface LoggedToken {
  id: number;
  /** Its bytes, one character each: a token may hold half of a UTF-8 character. */
  piece: string;
}

/** One generation, as far as the log has shown it. */
export interface Task {
  id: number;
  tokens: LoggedToken[];
  /** The server's own count of the tokens. If it is not ours, lines were lost. */
  decoded: number;
  endedByEos: boolean;
  promptMs?: number;
  predictedMs?: number;
  finished: boolean;
  /** What the server said when it could not parse the grammar, and so ran without one. */
  grammarError?: string;
}

interface LogEvents {
  line: [line: string];
  /** A warning or an error of the server's own. */
  complaint: [text: string];
  start: [task: Task];
  /** A line names this completion id. */
  completion: [id: string];
  /** A batch of lines has been read. */
  progress: [];
}

const COLOURS = "(?:\\x1b\\[[\\d;]*m)*";
/** The time and the level, each of which may be absent or coloured. */
const PREFIX = new RegExp(
  `^${COLOURS}(?:(\\d+\\.\\d\\d\\.\\d{3}\\.\\d{3})${COLOURS} )?${COLOURS}(?:([DIWE]) )?${COLOURS}`,
);
/** Not anchored: "Grammar triggered on token" ends without a line break, so the next record shares its line. */
const SLOT_LINE = /slot +(\w+): id +\d+ \| task +(\d+) \| /;
/** Records that repeat a request or a reply, whose text may itself quote a log. */
const ECHO = /^(?:srv |Pars)/;
const TOKEN = /^n_(?:decoded|gen) = (\d+), n_remaining = -?\d+, next token: +(\d+) '/;
const TIMING = /^\s*(prompt )?eval time = +([\d.]+) ms/;

export const decodeBytes = (bytes: string): string => Buffer.from(bytes, "latin1").toString();

/** Reads llama-server's log as it is written, and keeps only what tasks generate. */
export class LogReader extends EventEmitter<LogEvents> {
  readonly #tasks = new Map<number, Task>();
  #partialLine = "";
  /** A token whose closing quote is not certain yet: a piece may itself hold quotes and line breaks. */
  #open: { task: Task; id: number; text: string } | undefined;
  /** Timings come on lines of their own, after a line that names the task. */
  #timed: Task | undefined;
  /** A grammar is parsed just before its task starts, on the same thread. */
  #grammarError: string | undefined;

  write(chunk: Buffer): void {
    const lines = chunk.toString("latin1").split("\n");
    lines[0] = this.#partialLine + lines[0];
    this.#partialLine = lines.pop() ?? "";
    for (const line of lines) this.#read(line);
    this.emit("progress");
  }

  #read(line: string): void {
    const [prefix = "", stamp, level] = PREFIX.exec(line) ?? [];
    const text = line.slice(prefix.length);
    if (this.#open) {
      // No tokenizer has a token that goes on with a word after a quote and a line break.
      const isRecord = stamp !== undefined || /^\w/.test(text);
      if (!isRecord || !/'\r?$/.test(this.#open.text)) {
        this.#open.text += `\n${line}`;
        return;
      }
      const { task, id, text: quoted } = this.#open;
      const piece = quoted.endsWith("\r")
        ? quoted.slice(0, -2).replaceAll("\r\n", "\n")
        : quoted.slice(0, -1);
      task.tokens.push({ id, piece });
      this.#open = undefined;
    }
    this.emit("line", text);
    if (level === "W" || level === "E") this.emit("complaint", decodeBytes(text).trimEnd());
    const completion = /"id":"((?:chatcmpl-|resp_|msg_)\w+)"/.exec(text)?.[1];
    if (completion) this.emit("completion", completion);

    if (ECHO.test(text)) return;
    if (/^(?:\w+: )?failed to parse grammar/.test(text)) this.#grammarError = decodeBytes(text).trim();
    const slot = SLOT_LINE.exec(text);
    const rest = slot ? text.slice(slot.index + slot[0].length) : text;
    if (slot) this.#readSlot(slot[1] ?? "", Number(slot[2]), rest);
    const timing = TIMING.exec(rest);
    if (timing && this.#timed) this.#timed[timing[1] ? "promptMs" : "predictedMs"] = Number(timing[2]);
  }

  #readSlot(step: string, id: number, rest: string): void {
    if (step.startsWith("launch_slot") && rest.startsWith("processing task")) {
      const task = {
        id,
        grammarError: this.#grammarError,
        tokens: [],
        decoded: 0,
        endedByEos: false,
        finished: false,
      };
      this.#grammarError = undefined;
      this.#tasks.set(id, task);
      this.emit("start", task);
      return;
    }
    // The task for which the grammar was meant did not start.
    if (step.startsWith("get_avail")) this.#grammarError = undefined;
    // Some builds print the timings after the release.
    if (step === "print_timing" && this.#timed?.id === id) return;
    const task = this.#tasks.get(id);
    if (!task) return;
    const token = TOKEN.exec(rest);
    if (token) {
      task.decoded = Number(token[1]);
      this.#open = { task, id: Number(token[2]), text: rest.slice(token[0].length) };
    } else if (rest.startsWith("stopped by EOS")) task.endedByEos = true;
    else if (step === "print_timing") this.#timed = task;
    else if (step === "release") {
      this.#timed = task;
      task.finished = true;
      this.#tasks.delete(id);
    }
  }

  /** Resolves with the first value of `check` that is not undefined, or with undefined after the time. */
  waitFor<T>(check: () => T | undefined, timeoutMs: number, signal?: AbortSignal): Promise<T | undefined> {
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        this.off("progress", poll);
        signal?.removeEventListener("abort", finish);
        resolve(check());
      };
      const poll = (): void => {
        if (check() !== undefined || signal?.aborted) finish();
      };
      const timer = setTimeout(finish, timeoutMs);
      this.setMaxListeners(0).on("progress", poll);
      signal?.addEventListener("abort", finish);
      poll();
    });
  }
}

/** The tokens of a task's output: all but the end-of-turn token. */
export const outputTokens = ({ tokens, endedByEos }: Task): LoggedToken[] =>
  endedByEos ? tokens.slice(0, -1) : tokens;

export const joinPieces = (tokens: LoggedToken[]): string =>
  decodeBytes(tokens.map(({ piece }) => piece).join(""));
