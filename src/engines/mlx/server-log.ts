// The log of mlx_lm.server, which is all that shows a dropped call, a missing parser or the text of each token.
import { randomUUID } from "node:crypto";
import type { HttpClient } from "../../util/http.js";
import { decodeBytes, LineLog } from "../process-log.js";

const CATCH_UP_MS = 10_000;
const ENTRY_START = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} - ([A-Z]+) - (.*)$/s;
const ACCESS_LINE = /^\S+ - - \[[^\]]+\] "/;
/** Python's server writes this, past the logger, where a request has raised an exception. */
export const TRACEBACK_START = /(?:^|\n)-{40}\nException occurred/;

export interface LogEntry {
  /** Empty for what does not come from its logger. */
  level: string;
  /** It may have several lines. */
  text: string;
}

export class MlxLog extends LineLog {
  readonly #readers = new Set<LogEntry[]>();
  #entry: LogEntry | undefined;

  constructor() {
    super();
    this.on("line", (line) => this.#read(decodeBytes(line)));
  }

  /** The list that it returns gets each entry from now on, until `forget`. */
  collect(): LogEntry[] {
    const entries: LogEntry[] = [];
    this.#readers.add(entries);
    return entries;
  }

  forget(entries: LogEntry[]): void {
    this.#readers.delete(entries);
  }

  /** Whether the log has come up to now. It asks for a path that does not exist, and waits for that line. */
  async catchUp(client: HttpClient): Promise<boolean> {
    const path = `/conform-${randomUUID()}`;
    const entries = this.collect();
    const { response } = await client.get(path);
    const hasLine = () => entries.some(({ text }) => text.includes(path)) || undefined;
    const hasArrived = response !== null && (await this.waitFor(hasLine, CATCH_UP_MS, client.options.signal));
    this.forget(entries);
    return hasArrived === true;
  }

  #read(line: string): void {
    const [, level = "", text = line] = ENTRY_START.exec(line) ?? [];
    if (this.#entry && !level && !ACCESS_LINE.test(line)) {
      this.#entry.text += `\n${line}`;
      return;
    }
    const entry = { level, text };
    this.#entry = level ? entry : undefined;
    for (const entries of this.#readers) entries.push(entry);
  }
}

/** The last line of a traceback, where a request has raised an exception. */
export function findException(entries: readonly LogEntry[]): string | undefined {
  const [, traceback] = entries
    .map(({ text }) => text)
    .join("\n")
    .split(TRACEBACK_START);
  return traceback?.split("\n").findLast((line) => /^[\w.]+(?:Error|Exception)\b/.test(line));
}
