import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { explaining } from "../../util/errors.js";
import { isRecordingFile } from "./file.js";
import { blocksOf, linesOf } from "./lines.js";

const FIRST_LOOK_BYTES = 2 ** 20;
const NUMBERED = /^\{"type":"(?:recording".*"first_number":(\d+)|exchange","number":(\d+))/;

/** Reads from the end, since llama-swap starts a recorder for each swap and the file may be large. */
async function nextNumberAfter(file: string): Promise<number> {
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  let next = 0;
  for (let look = FIRST_LOOK_BYTES, start = size; next === 0 && start > 0; look *= 8) {
    start = Math.max(0, size - look);
    for await (const lines of linesOf(file, blocksOf(file, start)))
      for (const { bytes } of lines) {
        const [, first = 0, number = -1] = NUMBERED.exec(bytes.toString("latin1", 0, 4096)) ?? [];
        next = Math.max(next, Number(first), Number(number) + 1);
      }
  }
  return next;
}

/** Numbers go on from the newest files in the folder, so that `--exchange N` names one exchange. */
export async function nextExchangeNumber(folder: string): Promise<number> {
  const names = existsSync(folder)
    ? explaining(`cannot record into ${folder}`, () => readdirSync(folder))
    : [];
  const newest = names
    .filter(isRecordingFile)
    .map((name) => join(folder, name))
    .map((file) => ({ file, time: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .slice(0, 16);
  // A file of another user's that cannot be read is no reason not to record.
  const numbers = newest.map(({ file }) => nextNumberAfter(file).catch(() => 1));
  return Math.max(1, ...(await Promise.all(numbers)));
}
