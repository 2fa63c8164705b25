// Keeps down the copies of a large request, which passes between the threads and is read in both.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { isLarge, LARGE_BYTES } from "../../util/wire.js";

/** A large body goes into memory that the threads share, so a message between them does not copy it. */
export function joinBody(parts: Uint8Array[]): Buffer {
  const size = parts.reduce((sum, { length }) => sum + length, 0);
  if (size <= LARGE_BYTES) return Buffer.concat(parts);
  const body = Buffer.from(new SharedArrayBuffer(size));
  let offset = 0;
  for (const part of parts) {
    body.set(part, offset);
    offset += part.length;
  }
  return body;
}

let collectGarbage: (() => void) | undefined;

/** Left alone, V8 lets several dead copies of a large body pile up before it frees one. */
export function freeCopiesOf(body: Uint8Array): void {
  if (!isLarge(body)) return;
  if (!collectGarbage) {
    setFlagsFromString("--expose-gc");
    collectGarbage = runInNewContext("gc") as () => void;
  }
  // V8 keeps the last text that any pattern matched.
  /^/.test("");
  collectGarbage();
}
