// What a server prints. Its lines have one character for each byte, since a token may end inside a character.
import { EventEmitter } from "node:events";
import { remember } from "../util/remember.js";

export const decodeBytes = (bytes: string): string => Buffer.from(bytes, "latin1").toString();

export interface ProcessLog {
  /** Where a log comes through two pipes, each is a channel of its own. */
  write(chunk: Buffer, channel?: string): void;
  on(event: "line", listener: (line: string) => void): unknown;
  /** Resolves with the first value of `check` that is not undefined, or with undefined after the time. */
  waitFor<T>(check: () => T | undefined, timeoutMs: number, signal?: AbortSignal): Promise<T | undefined>;
}

/** Past this, the rest of a line is dropped. A line may repeat a whole request. */
export const MAX_LINE_BYTES = 128 * 2 ** 20;

export class LineSplitter {
  #partial = "";

  /** The lines that this chunk completes. */
  split(chunk: Buffer): string[] {
    const lines = chunk.toString("latin1").split("\n");
    lines[0] = this.#partial.length > MAX_LINE_BYTES ? this.#partial : this.#partial + lines[0];
    this.#partial = lines.pop() ?? "";
    return lines;
  }
}

export class LineLog extends EventEmitter<{ line: [line: string]; progress: [] }> implements ProcessLog {
  readonly #channels = new Map<string, LineSplitter>();

  write(chunk: Buffer, channel = ""): void {
    const splitter = remember(this.#channels, channel, () => new LineSplitter());
    for (const line of splitter.split(chunk)) this.emit("line", line);
    this.emit("progress");
  }

  waitFor<T>(check: () => T | undefined, timeoutMs: number, signal?: AbortSignal): Promise<T | undefined> {
    return waitForProgress(this, check, timeoutMs, signal);
  }
}

/** `log` emits `progress` after each batch of lines. */
export function waitForProgress<T>(
  log: NodeJS.EventEmitter,
  check: () => T | undefined,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<T | undefined> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      log.off("progress", poll);
      signal?.removeEventListener("abort", finish);
      resolve(check());
    };
    const poll = (): void => {
      if (check() !== undefined || signal?.aborted) finish();
    };
    const timer = setTimeout(finish, timeoutMs);
    log.setMaxListeners(0);
    log.on("progress", poll);
    signal?.addEventListener("abort", finish);
    poll();
  });
}
