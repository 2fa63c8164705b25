// A worker goes on to other files, which must find it as it was.
import { afterAll, vi } from "vitest";
import { cleanUp, ROOT } from "./cli.js";

afterAll(async () => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  process.chdir(ROOT);
  await cleanUp();
});
