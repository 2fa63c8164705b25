// Runs the library in this process, for tests that want only its results. It saves them the start of a command.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { vi } from "vitest";
import { run } from "../../dist/index.js";
import { isolatedEnv, scratch } from "./cli.js";

const LISTS = ["client", "formats", "llama-server", "parser", "parser-cmd", "rule", "server"];
const NUMBERS = ["concurrency", "cuts", "jobs", "repeat", "seed", "timeout"];
const TEXTS = ["config", "grep", "model", "model-file", "template", "templates"];
const SWITCHES = ["bundled", "no-stream", "strict"];

const FLAGS = Object.fromEntries([
  ...LISTS.map((flag) => [flag, { type: "string", multiple: true }]),
  ...[...NUMBERS, ...TEXTS].map((flag) => [flag, { type: "string" }]),
  ...SWITCHES.map((flag) => [flag, { type: "boolean" }]),
]);

function optionOf([flag, value]) {
  if (flag === "no-stream") return ["stream", false];
  const name = flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  return [name, NUMBERS.includes(flag) ? Number(value) : value];
}

/** Tests share their flags between the command and the library. */
function optionsOf(words) {
  const dashes = words.includes("--") ? words.indexOf("--") : words.length;
  const { values, positionals } = parseArgs({
    args: words.slice(0, dashes),
    options: FLAGS,
    allowPositionals: true,
  });
  return {
    ...Object.fromEntries(Object.entries(values).map(optionOf)),
    paths: positionals,
    serverArgs: words.slice(dashes + 1),
  };
}

async function runIn(cwd, env, options) {
  const home = process.cwd();
  const json = join(scratch(), "results.json");
  for (const [name, value] of Object.entries({ ...isolatedEnv(cwd), ...env })) vi.stubEnv(name, value);
  process.chdir(cwd);
  try {
    const { exitCode } = await run({ ...options, json, keepResults: false });
    return { cwd, code: exitCode, results: JSON.parse(readFileSync(json, "utf8")).results };
  } finally {
    process.chdir(home);
    vi.unstubAllEnvs();
  }
}

let lastRun = Promise.resolve();

/** As `results` of cli.js, without the printed text. Runs take turns, since a process has one working folder. */
export function libraryResults(words, { cwd = scratch(), env } = {}) {
  const thisRun = lastRun.then(() => runIn(cwd, env, optionsOf(words)));
  lastRun = thisRun.catch(() => {});
  return thisRun;
}
