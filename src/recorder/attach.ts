// Gives a recording the raw output that it lacks, from a log that is read afterwards.
import type { RecordedExchange } from "../engines/engine.js";
import { DEFAULT_ENGINE } from "../engines/registry.js";
import { appendAttached } from "../traffic/recording/attached.js";
import { readRecording } from "../traffic/recording/reader.js";
import { ConformError, describeError, errorCode } from "../util/errors.js";
import type { HttpClient } from "../util/http.js";
import { refuseUtf16Log } from "../util/utf16.js";

export interface AttachOptions {
  name: string;
  open(): AsyncIterable<Buffer>;
  client?: HttpClient;
  warn(message: string): void;
}

export interface AttachCounts {
  attached: number;
  /** How many exchanges still lack raw output, by cause. */
  missed: Map<string, number>;
}

async function* readLacking(files: string[], warn: AttachOptions["warn"]): AsyncGenerator<RecordedExchange> {
  for (const file of files)
    for await (const exchange of readRecording(file, warn))
      if (!exchange.raw && !exchange.oversized) yield { file, exchange };
}

export async function attachLog(
  files: string[],
  { name, open, client, warn }: AttachOptions,
): Promise<AttachCounts> {
  const outcome: AttachCounts = { attached: 0, missed: new Map() };
  async function* readLog(): AsyncGenerator<Buffer> {
    try {
      let isFirst = true;
      for await (const block of open()) {
        if (isFirst) refuseUtf16Log(block, `the server log ${name}`);
        isFirst = false;
        yield block;
      }
    } catch (error) {
      throw errorCode(error)
        ? new ConformError(`cannot read the server log ${name}: ${describeError(error)}`)
        : error;
    }
  }
  await DEFAULT_ENGINE.log.findOutputs(readLacking(files, warn), {
    open: readLog,
    client,
    onFound(file, number, found) {
      appendAttached(file, number, found);
      outcome.attached++;
    },
    onMissed: (cause) => void outcome.missed.set(cause, (outcome.missed.get(cause) ?? 0) + 1),
  });
  return outcome;
}
