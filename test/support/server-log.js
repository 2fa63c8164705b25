import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { scratch } from "./cli.js";

const countIn = (text, pattern) => text.match(pattern)?.length ?? 0;

/**
 * A copy of a llama-server's log, taken once it has the ends of this many generations and passes `isWhole`.
 * The thread that generates may log an end after another has sent the reply, and the server goes on writing.
 */
export async function copyFinishedLog(log, generations, isWhole = () => true) {
  const copy = join(scratch(), "server.log");
  await expect
    .poll(async () => {
      const text = readFileSync(log, "latin1");
      writeFileSync(copy, text.slice(0, text.lastIndexOf("\n") + 1), "latin1");
      return countIn(text, /^.* release: .*\n/gm) >= generations && (await isWhole(copy));
    })
    .toBe(true);
  return copy;
}
