// A test file's name gives its tier, which is that of its most demanding test.

export const TIERS = {
  /** Runs the sources in process. It needs no build, and no network beyond loopback. */
  unit: { include: ["test/**/*.test.js"], exclude: ["test/**/*.{cli,engines,python,windows}.test.js"] },
  /** Runs the built package, against files and mock servers. Tables that take seconds are here too. */
  cli: { include: ["test/**/*.cli.test.js"] },
  /** Also starts real llama-server builds or mitmproxy. */
  engines: { include: ["test/**/*.engines.test.js"] },
  /** Also starts vLLM, SGLang or mlx-lm. Only scripts/test-python-engines.sh runs it. */
  python: { include: ["test/**/*.python.test.js"] },
  /** Runs Windows programs under Wine. Only scripts/test-windows.sh runs it. */
  windows: { include: ["test/**/*.windows.test.js"] },
};

const ORDER = Object.keys(TIERS);

/** Refuses a test that needs more than its file's name says. Outside vitest there is no tier to hold to. */
export function requireTier(needed, deed) {
  const tier = process.env.CONFORM_TEST_TIER;
  if (tier && ORDER.indexOf(tier) < ORDER.indexOf(needed))
    throw new Error(`This test ${deed}, so its file's name must end in .${needed}.test.js`);
}
