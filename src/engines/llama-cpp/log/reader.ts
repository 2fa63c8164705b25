// The verbose log is the only place that shows the raw output of a stream.
import { EventEmitter } from "node:events";
import { LRUCache } from "lru-cache";
import { remember } from "../../../util/remember.js";
import { decodeBytes, waitForProgress } from "../../process-log.js";
import { COLOURS, type LogLine, LogLines } from "./lines.js";
import { type LoggedToken, type Task, TaskLog } from "./tasks.js";

export { decodeBytes, type LoggedToken, type Task };

/** The chat request that the server made of a request in another API. */
export interface LoggedConversion {
  /** Its JSON, one character for each byte. */
  bytes: string;
}

interface LogEvents {
  line: [line: string];
  /** A router's own copy of a request or a reply, which its child logs too. */
  relayed: [line: string];
  /** A warning or an error of the server's own. */
  complaint: [text: string];
  start: [task: Task];
  /** A line names this completion id. */
  completion: [id: string];
  conversion: [conversion: LoggedConversion];
  /** A batch of lines has been read. */
  progress: [];
}

/** The events that a listener who comes late can still hear. */
const RECALLED = ["start", "completion", "conversion"] as const;
type Recalled = (typeof RECALLED)[number];

/** The time and the level, each of which may be absent or coloured. */
const PREFIX = new RegExp(
  `^${COLOURS}(?:(\\d+\\.\\d\\d\\.\\d{3}\\.\\d{3})${COLOURS} )?${COLOURS}(?:([DIWE]) )?${COLOURS}`,
);
const ROUTER_SIGN = /^srv +[\w()]+: (?:starting router server|proxying request to model)/;
const RELAYED = /^(?:srv +(?:log_server_r|operator\(\): http: )|data: |event: )/;
const CONVERSION = /^srv +[\w()]+: converted request: /;
const REQUEST_RECORD = /^srv +log_server_r\w*: request: /;
/** A router starts a child on a new port for each load, so the least recently heard are forgotten. */
const MAX_SOURCES = 256;
/** How long events are kept for a listener that comes late. */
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
  readonly #sources = new LRUCache<string, TaskLog>({ max: MAX_SOURCES });
  /** When each event last came, by what it carries, oldest first. */
  readonly #past = new Map<LogEvents[Recalled][0], { event: Recalled; at: number }>();
  #isRouter = false;
  /** Newer builds log neither requests nor whole replies. */
  showsRequests = false;

  constructor(readonly options: LogOptions = {}) {
    super();
  }

  /** Where a log comes through two pipes, each is a channel of its own. */
  write(chunk: Buffer, channel = ""): void {
    const lines = remember(this.#channels, channel, () => new LogLines((line) => this.#read(line, channel)));
    lines.write(chunk);
    this.emit("progress");
  }

  #read({ source, text: line, fromRouterChild, trimmed }: LogLine, channel: string): void {
    const tasks = this.#tasksOf(channel + source);
    tasks.trimmed ||= trimmed;
    const [prefix = "", stamp, level] = PREFIX.exec(line) ?? [];
    const text = line.slice(prefix.length);
    if (tasks.continuesToken(line, text, stamp !== undefined)) return;
    if (tasks.continuesQuote(line, text, stamp !== undefined)) return;
    this.#isRouter ||= ROUTER_SIGN.test(text);
    if (this.#isRouter && !fromRouterChild && RELAYED.test(text)) {
      this.emit("relayed", text);
      return;
    }
    this.emit("line", text);
    if (level === "W" || level === "E") this.emit("complaint", decodeBytes(text).trimEnd());
    const completion = /"id":"((?:chatcmpl-|resp_|msg_)\w+)"/.exec(text)?.[1];
    if (completion) this.emit("completion", this.#recall("completion", completion));
    const [conversion] = CONVERSION.exec(text) ?? [];
    if (conversion)
      this.emit("conversion", this.#recall("conversion", { bytes: text.slice(conversion.length) }));
    this.showsRequests ||= REQUEST_RECORD.test(text);
    tasks.read(text);
  }

  /** The listeners that `subscribe` adds first hear what has come since `time`, by `Date.now()`. */
  backdated<T>(time: number, subscribe: () => T): T {
    const earlier = new Map(RECALLED.map((event) => [event, this.listenerCount(event)]));
    const subscribed = subscribe();
    for (const [value, { event, at }] of this.#past) {
      if (at < time) continue;
      const added = this.listeners(event).slice(earlier.get(event)) as ((heard: typeof value) => void)[];
      for (const listener of added) listener(value);
    }
    return subscribed;
  }

  #recall<Event extends Recalled>(event: Event, value: LogEvents[Event][0]): LogEvents[Event][0] {
    const now = Date.now();
    this.#past.delete(value);
    this.#past.set(value, { event, at: now });
    for (const [old, { at }] of this.#past) {
      if (now - at < RECALL_MS && this.#past.size <= MAX_RECALLED) break;
      this.#past.delete(old);
    }
    return value;
  }

  #tasksOf(source: string): TaskLog {
    const known = this.#sources.get(source);
    if (known) return known;
    const tasks = new TaskLog(
      (task) => this.emit("start", this.#recall("start", task)),
      this.options.blankGarbled ?? false,
    );
    this.#sources.set(source, tasks);
    return tasks;
  }

  waitFor<T>(check: () => T | undefined, timeoutMs: number, signal?: AbortSignal): Promise<T | undefined> {
    return waitForProgress(this, check, timeoutMs, signal);
  }
}

/** Every token that the model chose. A fatal one counts only if none before it is missing. */
export const chosenTokens = ({ tokens, decoded, fatalToken }: Task): LoggedToken[] =>
  fatalToken && tokens.length === decoded ? [...tokens, fatalToken] : tokens;

/** The tokens of a task's output: all but the end-of-turn token. A piece that the log cannot vouch for is empty. */
export function outputTokens(task: Task): LoggedToken[] {
  const { endedByEos, trimmed } = task;
  const output = endedByEos ? chosenTokens(task).slice(0, -1) : chosenTokens(task);
  return trimmed ? output.map(({ id, piece }) => ({ id, piece: piece.includes("\n") ? "" : piece })) : output;
}

export const joinPieces = (tokens: LoggedToken[]): string =>
  decodeBytes(tokens.map(({ piece }) => piece).join(""));
