// Judging gives way to a busy proxy, which it would slow even at a low priority.
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { FollowedFile } from "../util/follow-file.js";

const POLL_MS = 50;
/** 2 MB a second, which takes some 10,000 streamed tokens. */
const BUSY_BYTES_A_POLL = 100_000;
/** Under such load, reading still takes one block of the file in this time. */
const LONGEST_PAUSE_MS = 2000;

/** Gives all of a recording until it is finished, and pauses while it grows fast. */
export async function* pacedBlocks(file: string, isFinished: () => boolean): AsyncGenerator<Buffer> {
  let sizeSeen = 0;
  async function pauseUnderLoad(): Promise<void> {
    for (let waited = 0; !isFinished() && waited < LONGEST_PAUSE_MS; waited += POLL_MS) {
      const grown = (statSync(file, { throwIfNoEntry: false })?.size ?? 0) - sizeSeen;
      sizeSeen += grown;
      if (grown < BUSY_BYTES_A_POLL) return;
      await sleep(POLL_MS);
    }
  }
  async function rest(): Promise<boolean> {
    if (isFinished()) return false;
    await sleep(POLL_MS);
    return true;
  }
  for await (const block of new FollowedFile(file, "start").blocks(rest)) {
    await pauseUnderLoad();
    yield block;
  }
}
