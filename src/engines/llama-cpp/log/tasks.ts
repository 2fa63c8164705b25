// What one server process generates, read from its records.
import { decodeBytes } from "../../process-log.js";
import { tasksQuotedIn, UNPARSED_END, UNPARSED_START } from "./unparsed-output.js";

export interface LoggedToken {
  id: number;
  /** Its bytes, one character each: a token may hold half of a UTF-8 character. */
  piece: string;
  /** The piece is empty because something on the way replaced its bytes. */
  garbled?: boolean;
}

/** One generation, as far as the log has shown it. */
export interface Task {
  id: number;
  tokens: LoggedToken[];
  /** The server's own count of the tokens. If it is not ours, lines were lost. */
  decoded: number;
  endedByEos: boolean;
  promptTokens?: number;
  promptMs?: number;
  predictedMs?: number;
  finished: boolean;
  /** What the server said when it could not parse the grammar, and so ran without one. */
  grammarError?: string;
  /** The first line of the error with which the server ended it. */
  error?: string;
  /** The server's parser failed on its output. */
  unparsed?: boolean;
  /** The token on which the grammar threw. The model chose it, but it is not among `tokens`. */
  fatalToken?: LoggedToken;
  /** The log has lost empty lines or final spaces, so a piece with a line break may lack some. */
  trimmed?: boolean;
}

/**
 * Not anchored: "Grammar triggered on token" ends without a line break, so the next record shares its line.
 * A slot that has no task yet says `task -1`.
 */
const SLOT_LINE = /slot +([\w()]+): id +\d+ \| task +(-?\d+) \|( |\r?$)/;
const TASK_ERROR = /^srv +send_error: task id = (\d+), error: (.*?)\r?$/;
/** Records that repeat a request or a reply, whose text may itself quote a log. */
const ECHO = /^(?:srv |Pars)/;
const TOKEN = /^n_(?:decoded|gen) = (\d+), n_remaining = -?\d+, next token: +(\d+) '/;
const PROMPT_LENGTH = /^new prompt, .*(?:task\.n_tokens|n_prompt_tokens) = (\d+)/;
const FATAL_TOKEN = /empty grammar stack after accepting piece: (.*) \((\d+)\)\r?$/;
const TIMING = /^\s*(prompt )?eval time = +([\d.]+) ms/;
const REPLACEMENT_BYTES = "\xef\xbf\xbd";
/** More tasks than a server has slots. Only those whose end was lost ever reach it. */
const MAX_OPEN_TASKS = 1024;
const MAX_PIECE_BYTES = 4096;
/** An output is parsed right after its task has ended. */
const MAX_ENDED_TASKS = 16;
const MAX_QUOTED_LINES = 100_000;

function fatalTokenIn(error: string): LoggedToken | undefined {
  const [, piece, id] = FATAL_TOKEN.exec(error) ?? [];
  return piece ? { id: Number(id), piece } : undefined;
}

export class TaskLog {
  readonly #tasks = new Map<number, Task>();
  readonly #ended: Task[] = [];
  /** The lines so far of an output that the parser failed on. */
  #quoted: string[] | undefined;
  /** A token whose closing quote is not certain yet: a piece may itself hold quotes and line breaks. */
  #open: { task: Task; id: number; text: string } | undefined;
  /** Timings come on lines of their own, after a line that names the task. */
  #timed: Task | undefined;
  /** A grammar is parsed just before its task starts, on the same thread. */
  #grammarError: string | undefined;
  trimmed = false;

  constructor(
    readonly onStart: (task: Task) => void,
    readonly blankGarbled: boolean,
  ) {}

  /** Takes the line if it goes on with a token's piece. `text` is the line without its time and level. */
  continuesToken(line: string, text: string, stamped: boolean): boolean {
    if (!this.#open) return false;
    const { task, id, text: quoted } = this.#open;
    const closed = /'\r?$/.test(quoted);
    // No tokenizer has a token that goes on with a word after a quote and a line break.
    const isRecord = stamped || (closed ? /^\w/.test(text) : SLOT_LINE.test(text));
    if (!isRecord && quoted.length < MAX_PIECE_BYTES) {
      this.#open.text += `\n${line}`;
      return true;
    }
    this.#open = undefined;
    // The log was cut inside the piece. The server's count shows that a token is missing.
    if (!closed) return false;
    const piece = quoted.endsWith("\r") ? quoted.slice(0, -2).replaceAll("\r\n", "\n") : quoted.slice(0, -1);
    const garbled = this.blankGarbled && piece.includes(REPLACEMENT_BYTES);
    task.tokens.push(garbled ? { id, piece: "", garbled } : { id, piece });
    return false;
  }

  /** Takes the line if it is part of a quoted output, whose text may itself look like a log. */
  continuesQuote(line: string, text: string, stamped: boolean): boolean {
    if (!this.#quoted) return false;
    if (UNPARSED_END.test(text)) {
      for (const task of tasksQuotedIn(this.#quoted, this.#recentTasks())) task.unparsed = true;
      this.#quoted = undefined;
    } else if (this.#quoted.push(line) > MAX_QUOTED_LINES) this.#quoted = undefined;
    // Another thread may write a record between the two that quote the output.
    return !stamped;
  }

  read(text: string): void {
    if (/^srv +log_server_r\w*: response:\r?$/.test(text)) this.trimmed = true;
    const [, failedId, error = ""] = TASK_ERROR.exec(text) ?? [];
    if (failedId !== undefined) this.#readError(Number(failedId), error);
    if (ECHO.test(text)) return;
    // Only a log that shows tokens also shows the end of the quote.
    if (UNPARSED_START.test(text) && this.#recentTasks().some(({ decoded }) => decoded > 0)) {
      this.#quoted ??= [];
      return;
    }
    // An abort names no task.
    if (text.includes("what():") && this.#tasks.size === 1)
      for (const task of this.#tasks.values()) task.fatalToken ??= fatalTokenIn(text);
    if (/^(?:\w+: )?failed to parse grammar/.test(text)) this.#grammarError = decodeBytes(text).trim();
    const slot = SLOT_LINE.exec(text);
    const rest = slot ? text.slice(slot.index + slot[0].length) : text;
    if (slot && slot[3] !== " ") this.trimmed = true;
    if (slot) this.#readSlot(slot[1] ?? "", Number(slot[2]), rest);
    const timing = TIMING.exec(rest);
    if (timing && this.#timed) this.#timed[timing[1] ? "promptMs" : "predictedMs"] = Number(timing[2]);
  }

  #recentTasks(): Task[] {
    return [...this.#ended, ...this.#tasks.values()];
  }

  #readError(id: number, error: string): void {
    // Newer builds refuse the request whose grammar they cannot parse, so its task never starts.
    this.#grammarError = undefined;
    const task = this.#recentTasks().findLast((each) => each.id === id);
    if (task) Object.assign(task, { error: decodeBytes(error), fatalToken: fatalTokenIn(error) });
  }

  #readSlot(step: string, id: number, rest: string): void {
    if (step.startsWith("launch_slot") && rest.startsWith("processing task")) {
      this.#start(id);
      return;
    }
    // The task for which the grammar was meant did not start.
    if (step.startsWith("get_avail")) this.#grammarError = undefined;
    const task = this.#tasks.get(id) ?? (this.#timed?.id === id ? this.#timed : undefined);
    // Timings of a task whose start was missed must not pass for those of the one before.
    if (step === "print_timing") this.#timed = task;
    if (task && this.trimmed) task.trimmed = true;
    // Some builds print the timings after the release.
    if (!task || task.finished) return;
    const token = TOKEN.exec(rest);
    if (token) {
      task.decoded = Number(token[1]);
      this.#open = { task, id: Number(token[2]), text: rest.slice(token[0].length) };
    } else if (rest.startsWith("stopped by EOS")) task.endedByEos = true;
    else if (PROMPT_LENGTH.test(rest)) task.promptTokens = Number(PROMPT_LENGTH.exec(rest)?.[1]);
    else if (step === "release") {
      this.#timed = task;
      task.finished = true;
      this.#tasks.delete(id);
      if (this.#ended.push(task) > MAX_ENDED_TASKS) this.#ended.shift();
    }
  }

  #start(id: number): void {
    const grammarError = this.#grammarError;
    const task = { id, grammarError, tokens: [], decoded: 0, endedByEos: false, finished: false };
    this.#grammarError = undefined;
    this.#tasks.set(id, task);
    const [oldest = id] = this.#tasks.keys();
    if (this.#tasks.size > MAX_OPEN_TASKS) this.#tasks.delete(oldest);
    this.onStart(task);
  }
}
