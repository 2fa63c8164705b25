// Lets a test say what happens while the product sleeps, so that it need not wait or measure time.
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { onTestFinished, vi } from "vitest";

/** Puts `sleep` in the place of `setTimeout` from node:timers/promises, until the test ends. */
export function replaceSleep(sleep) {
  const spy = vi.spyOn(timers, "setTimeout").mockImplementation(sleep);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
}
