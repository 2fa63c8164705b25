// The ways in which the log of a server that we did not start can reach us.

import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { describeError } from "./errors.js";
import { FollowedFile } from "./follow-file.js";
import { signalTree, spawnTree } from "./process-tree.js";
import { clip } from "./text.js";
import { explainUtf16Log, refuseUtf16Log } from "./utf16.js";

export const STANDARD_INPUT = "-";
const POLL_MS = 25;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 30_000;

export type LogSource = { file: string } | { command: string };

/** Takes a log as it is written. A command has two channels, whose lines must be kept apart. */
export interface LogSink {
  write(chunk: Buffer, channel?: string): void;
}

export const isStandardInput = (source: LogSource | undefined): boolean =>
  source !== undefined && "file" in source && source.file === STANDARD_INPUT;

export function describeSource(source: LogSource): string {
  if ("command" in source) return "the output of --server-log-cmd";
  return isStandardInput(source) ? "standard input" : source.file;
}

/** `docker logs -f` ends with its container and `ssh` with its connection, so the command is run again. */
function followCommand(command: string, log: LogSink, onEnd: (how: string) => void): () => void {
  let child: ChildProcess;
  let timer: NodeJS.Timeout | undefined;
  let delay = FIRST_RETRY_MS;
  let stopped = false;
  const run = (): void => {
    const started = performance.now();
    let said = "";
    child = spawnTree(command);
    child.stdout?.on("data", (chunk) => log.write(chunk, "out"));
    child.stderr?.on("data", (chunk: Buffer) => {
      said = chunk.subarray(-1000).toString().trim() || said;
      log.write(chunk, "err");
    });
    child.on("error", (error) => {
      said = describeError(error);
    });
    child.on("close", (code) => {
      if (stopped) return;
      if (performance.now() - started > LAST_RETRY_MS) delay = FIRST_RETRY_MS;
      timer = setTimeout(run, delay);
      const cause = code ? ` with code ${code}: ${clip(said.split("\n").at(-1) ?? "", 200)}` : "";
      if (delay === FIRST_RETRY_MS) onEnd(`--server-log-cmd ended${cause.replace(/: $/, "")}`);
      delay = Math.min(2 * delay, LAST_RETRY_MS);
    });
  };
  run();
  return () => {
    clearTimeout(timer);
    stopped = true;
    signalTree(child, "SIGTERM");
    child.unref();
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
}

function followFile(path: string, log: LogSink, onEnd: (how: string) => void): () => void {
  const file = new FollowedFile(path, "end", `the server log ${path}`);
  const checkEncoding = (): void => refuseUtf16Log(file.readStart(2), file.name);
  try {
    checkEncoding();
  } catch (error) {
    file.close();
    throw error;
  }
  let stopped = false;
  async function feed(): Promise<void> {
    for await (const block of file.blocks(() => sleep(POLL_MS).then(() => !stopped))) {
      if (stopped) return;
      // The file may have been empty at first, or have been written anew.
      checkEncoding();
      log.write(block);
    }
  }
  feed().catch((error) => onEnd(describeError(error)));
  return () => {
    stopped = true;
  };
}

/** Passes on nothing of a stream that begins as UTF-16, and says why. */
function onlyUtf8(log: LogSink, name: string, onEnd: (how: string) => void): LogSink {
  let isReadable: boolean | undefined;
  return {
    write(chunk, channel) {
      if (isReadable === undefined) {
        const cause = explainUtf16Log(chunk, name);
        isReadable = cause === undefined;
        if (cause) onEnd(cause);
      }
      if (isReadable) log.write(chunk, channel);
    },
  };
}

/** Feeds the log to the reader as it is written. Returns the function that stops. */
export function followLog(source: LogSource, log: LogSink, onEnd: (how: string) => void): () => void {
  const stream = onlyUtf8(log, describeSource(source), onEnd);
  if ("command" in source) return followCommand(source.command, stream, onEnd);
  if (!isStandardInput(source)) return followFile(source.file, log, onEnd);
  process.stdin
    .on("data", (chunk) => stream.write(chunk))
    .on("end", () => onEnd("the log on standard input has ended"));
  return () => process.stdin.destroy();
}
