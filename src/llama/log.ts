// The verbose log is the only place that shows the raw output of a stream.
import { EventEmitter } from "node:events";
import { COLOURS, type LogLine, LogLines } from "./log-lines.js";
import { decodeBytes, type LoggedToken, type Task, TaskLog } from "./log-tasks.js";

export { decodeBytes, type LoggedToken, type Task };

interface LogEvents {
  line: [line: string];
  /** A router's own copy of a request or a reply, which its child logs too. */
  relayed: [line: string];
  /** A warning or an error of the server's own. */
  complaint: [text: string];
  start: [task: Task];
  /** A line names this completion id. */
  completion: [id: string];

  /** A batch of lines has been read. */
  progress: [];
}

/** The time and the level, each of which may be absent or coloured. */
const PREFIX = new RegExp(
  `^${COLOURS}(?:(\\d+\\.\\d\\d\\.\\d{3}\\.\\d{3})${COLOURS} )?${COLOURS}(?:([DIWE]) )?${COLOURS}`,
);
const ROUTER_SIGN = /^srv +[\w()]+: (?:starting router server|proxying request to model)/;
const RELAYED = /^(?:srv +(?:log_server_r|operator\(\): http: )|data: |event: )/;
/** A router starts a child on a new port for each load, so the least recently heard are forgotten. */
const MAX_SOURCES = 256;
/** How long starts and completions are kept for a listener that comes late. */
const RECALL_MS = 10_000;
const MAX_RECALLED = 1024;

export interface LogOptions {
  /** For a reader that can ask the server: a piece that was spoilt on its way reads as empty, like an unspelt one. */
  blankGarbled?: boolean;
}

/** Reads llama-server's log as it is written, and keeps only what tasks generate. */
export class LogReader extends EventEmitter<LogEvents> {
  readonly #channels = new Map<string, LogLines>();
  /** Task ids repeat between a router's children, so each process is read apart. */
  readonly #sources = new Map<string, TaskLog>();
  /** When each task began and each completion was last named, oldest first. */
  readonly #past = new Map<Task | string, number>();
  #latest: TaskLog | undefined;
  #isRouter = false;

  constructor(readonly options: LogOptions = {}) {
    super();
  }

  /** Where a log comes through two pipes, each is a channel of its own. */
  write(chunk: Buffer, channel = ""): void {
    const lines = this.#channels.get(channel) ?? new LogLines((line) => this.#read(line, channel));
    this.#channels.set(channel, lines);
    lines.write(chunk);
    this.emit("progress");
  }

  #read({ source, text: line, fromRouterChild, trimmed }: LogLine, channel: string): void {
    const tasks = this.#tasksOf(channel + source);
    tasks.trimmed ||= trimmed;
    const [prefix = "", stamp, level] = PREFIX.exec(line) ?? [];
    const text = line.slice(prefix.length);
    if (tasks.continuesToken(line, text, stamp !== undefined)) return;
    this.#isRouter ||= ROUTER_SIGN.test(text);
    if (this.#isRouter && !fromRouterChild && RELAYED.test(text)) {
      this.emit("relayed", text);
      return;
    }
    this.emit("line", text);
    if (level === "W" || level === "E") this.emit("complaint", decodeBytes(text).trimEnd());
    const completion = /"id":"((?:chatcmpl-|resp_|msg_)\w+)"/.exec(text)?.[1];
    if (completion) this.emit("completion", this.#recall(completion));
    tasks.read(text);
  }

  /** The listeners that `subscribe` adds first hear the starts and completions since `time`, by `Date.now()`. */
  backdated<T>(time: number, subscribe: () => T): T {
    const starts = this.listenerCount("start");
    const completions = this.listenerCount("completion");
    const subscribed = subscribe();
    const [onStarts, onCompletions] = [
      this.listeners("start").slice(starts),
      this.listeners("completion").slice(completions),
    ];
    for (const [event, at] of this.#past) {
      if (at < time) continue;
      if (typeof event === "string") for (const listener of onCompletions) listener(event);
      else for (const listener of onStarts) listener(event);
    }
    return subscribed;
  }

  #recall<Event extends Task | string>(event: Event): Event {
    const now = Date.now();
    this.#past.delete(event);
    this.#past.set(event, now);
    for (const [old, at] of this.#past) {
      if (now - at < RECALL_MS && this.#past.size <= MAX_RECALLED) break;
      this.#past.delete(old);
    }
    return event;
  }

  #tasksOf(source: string): TaskLog {
    const tasks =
      this.#sources.get(source) ??
      new TaskLog((task) => this.emit("start", this.#recall(task)), this.options.blankGarbled ?? false);
    if (tasks === this.#latest) return tasks;
    this.#latest = tasks;
    this.#sources.delete(source);
    this.#sources.set(source, tasks);
    const [oldest = source] = this.#sources.keys();
    if (this.#sources.size > MAX_SOURCES) this.#sources.delete(oldest);
    return tasks;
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

/** The tokens of a task's output: all but the end-of-turn token. A piece that the log cannot vouch for is empty. */
export function outputTokens({ tokens, endedByEos, trimmed }: Task): LoggedToken[] {
  const output = endedByEos ? tokens.slice(0, -1) : tokens;
  return trimmed ? output.map(({ id, piece }) => ({ id, piece: piece.includes("\n") ? "" : piece })) : output;
}

export const joinPieces = (tokens: LoggedToken[]): string =>
  decodeBytes(tokens.map(({ piece }) => piece).join(""));
