import { defineConfig } from "@playwright/test";
import { chromium } from "./test/support/needs.js";

export default defineConfig({
  testDir: "test/browser",
  testMatch: "*.spec.js",
  reporter: "list",
  workers: 2,
  timeout: 120_000,
  use: {
    launchOptions: {
      executablePath: chromium.path,
      args: ["--disable-background-networking", "--disable-quic"],
    },
  },
});
