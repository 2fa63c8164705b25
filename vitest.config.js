import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { TIERS } from "./test/support/tiers.js";

const SOURCES = fileURLToPath(new URL("src", import.meta.url));

const tier = (name, settings) => ({
  extends: true,
  test: { name, ...TIERS[name], env: { CONFORM_TEST_TIER: name }, ...settings },
});

// Node loads the built package faster by itself than through vitest.
const onTheBuild = { server: { deps: { external: [/\/dist\//] } } };

// Helpers that other tiers share import the built package. Here they get its sources.
const onTheSources = { alias: [{ find: /^(?:\.\.\/)+dist\/(.*)\.js$/, replacement: `${SOURCES}/$1.ts` }] };

export default defineConfig({
  test: {
    projects: [
      tier("unit", { ...onTheSources, isolate: false }),
      tier("cli", onTheBuild),
      tier("engines", onTheBuild),
    ],
    maxWorkers: "100%",
    // Real servers on a busy machine. No test asserts on time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { requireAssertions: true },
  },
});
