import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import { TEST_ENVIRONMENT } from "./test/support/environment.js";
import { TIERS } from "./test/support/tiers.js";

const SOURCES = fileURLToPath(new URL("src", import.meta.url));
const BUILD = fileURLToPath(new URL("dist", import.meta.url));

/** These take minutes. If one of them started last, the other cores would stand idle. */
const LONGEST = /\/(?:correct-traffic|manual)\.engines\./;

class LongestFirst extends BaseSequencer {
  async sort(files) {
    const isLong = ({ moduleId }) => Number(LONGEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
  }
}

const IN_EVERY_TIER = {
  // A worker keeps its modules and its command processes from one file to the next.
  isolate: false,
  setupFiles: ["test/support/after-each-file.js"],
  // Real servers on a busy machine. No test asserts on time.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { requireAssertions: true, poll: { timeout: 60_000 } },
};

const tier = (name, settings) => ({
  test: {
    name,
    ...IN_EVERY_TIER,
    ...TIERS[name],
    env: { ...TEST_ENVIRONMENT, CONFORM_TEST_TIER: name, CONFORM_SHELL: name === "windows" ? "" : "posix" },
    ...settings,
  },
});

// Node loads the built package faster by itself than vitest loads the sources, so tests get it for both.
const onTheBuild = {
  alias: [{ find: /^(?:\.\.\/)+src\/(?!report\/viewer\/)(.*)\.ts$/, replacement: `${BUILD}/$1.js` }],
  server: { deps: { external: [/\/dist\//] } },
};

// Helpers that other tiers share import the built package. Here they get its sources.
const onTheSources = { alias: [{ find: /^(?:\.\.\/)+dist\/(.*)\.js$/, replacement: `${SOURCES}/$1.ts` }] };

export default defineConfig({
  test: {
    projects: [
      tier("unit", onTheSources),
      tier("cli", onTheBuild),
      tier("engines", onTheBuild),
      // One start of vLLM may take minutes, and a gigabyte.
      ...(process.env.CONFORM_PYTHON_ENGINES
        ? [
            tier("python", {
              ...onTheBuild,
              fileParallelism: false,
              testTimeout: 900_000,
              hookTimeout: 900_000,
            }),
          ]
        : []),
      ...(process.env.CONFORM_WINDOWS
        ? [tier("windows", { ...onTheBuild, fileParallelism: false, testTimeout: 600_000 })]
        : []),
    ],
    // Here and in no tier, so that --maxWorkers can change it.
    maxWorkers: "100%",
    sequence: { sequencer: LongestFirst },
  },
});
