// Output that cannot be written, as on a full disk, never ends a command halfway.
import { setImmediate } from "node:timers/promises";
import { ConformError, describeError, errorCode } from "../util/errors.js";

/** A reader that has seen enough, such as `head`, or a terminal that was closed. */
const READER_HAS_LEFT = ["EPIPE", "EIO"];

let loss: string | undefined;
let isOutputNeeded = true;

export function catchWriteErrors(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    if (loss !== undefined || READER_HAS_LEFT.includes(errorCode(error) ?? "")) return;
    loss = `cannot write to the standard output: ${describeError(error)}`;
    if (!isOutputNeeded) process.stderr.write(`warning: ${loss}. Clients are still answered\n`);
  });
}

/** For a server, whose output only comments on its work. */
export function carryOnWithoutOutput(): void {
  isOutputNeeded = false;
}

/** Any other command has failed if what it printed was lost. */
export async function refuseLostOutput(): Promise<void> {
  // A stream reports an error only after the write has returned.
  await setImmediate();
  if (loss !== undefined && isOutputNeeded) throw new ConformError(loss);
}
