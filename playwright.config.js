import { defineConfig } from "@playwright/test";
import { chromium } from "./test/support/needs.js";
import { ONE_THREAD } from "./test/support/one-thread.js";

Object.assign(process.env, ONE_THREAD);

export default defineConfig({
  testDir: "test/browser",
  testMatch: "*.spec.js",
  reporter: "list",
  workers: 2,
  // A busy machine may be slow. No test asserts on time.
  timeout: 120_000,
  expect: { timeout: 60_000 },
  use: {
    launchOptions: {
      executablePath: chromium.path,
      args: ["--disable-background-networking", "--disable-quic"],
    },
  },
});
