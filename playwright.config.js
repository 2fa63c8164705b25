import { defineConfig } from "@playwright/test";
import { TEST_ENVIRONMENT } from "./test/support/environment.js";
import { chromium } from "./test/support/needs.js";

Object.assign(process.env, TEST_ENVIRONMENT);

export default defineConfig({
  testDir: "test/browser",
  testMatch: "*.spec.js",
  // Playwright would put the built package through Babel.
  build: { external: ["**/dist/**"] },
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
