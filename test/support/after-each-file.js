// A worker goes on to other files, which must find it as it was.
import { afterAll, beforeEach, vi } from "vitest";
import { cleanUp, ROOT } from "./cli.js";
import { noteRunningTest } from "./unix-only.js";

beforeEach((context) => {
  noteRunningTest(context);
  return () => noteRunningTest(undefined);
});

afterAll(async () => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  process.chdir(ROOT);
  await cleanUp();
});
