// Tools' patterns are often written for Python, Go or Rust.
import { runInNewContext } from "node:vm";

const PATTERN_TIMEOUT_MS = 250;

const LEADING_FLAGS = /^\(\?([ims]+)\)/;
/** `\p{L}` needs the Unicode flag, which refuses the needless escapes that other patterns have. */
const NEEDS_UNICODE = /\\[pPu]\{|[\u{10000}-\u{10ffff}]/u;
/** JavaScript accepts these anchors and classes, but takes them for plain letters. */
const MEANT_OTHERWISE = /(?<!\\)(?:\\\\)*\\[AZz]|\[:[a-z]+:\]/;

/** Undefined if JavaScript cannot run it as it is meant. */
export function readPattern(pattern: string): RegExp | undefined {
  if (MEANT_OTHERWISE.test(pattern)) return undefined;
  const flags = (LEADING_FLAGS.exec(pattern)?.[1] ?? "") + (NEEDS_UNICODE.test(pattern) ? "u" : "");
  try {
    return new RegExp(pattern.replace(LEADING_FLAGS, "").replaceAll("(?P<", "(?<"), flags);
  } catch {
    return undefined;
  }
}

export const isTimeout = (error: unknown): boolean =>
  (error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";

/** Throws if the work takes too long. Only the vm's time limit can stop a runaway pattern. */
export function withTimeLimit<T>(work: () => T): T {
  const started = process.cpuUsage();
  for (;;)
    try {
      return runInNewContext("work()", { work }, { timeout: PATTERN_TIMEOUT_MS });
    } catch (error) {
      // On a busy machine, the time can pass while this process hardly runs.
      const workedMs = process.cpuUsage(started).user / 1000;
      if (!isTimeout(error) || workedMs > PATTERN_TIMEOUT_MS / 2) throw error;
    }
}
