// Runs the real command, as a user would.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { requireTier } from "./tiers.js";
import { needsUnix } from "./unix-only.js";
import { startWarm } from "./warm-command.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const inRepo = (...path) => join(ROOT, ...path);

const cleanups = [];

/** Ends what a test file started. */
export async function cleanUp() {
  const failures = [];
  for (const cleanup of cleanups.splice(0).reverse())
    try {
      await cleanup();
    } catch (error) {
      failures.push(error);
    }
  if (failures.length > 0) throw failures[0];
}

export const atEnd = (cleanup) => cleanups.push(cleanup);

/** A new folder with these files in it. An object is written as JSON. */
export function scratch(files = {}) {
  // The temporary folder lies behind a link on macOS, and may have a shortened name on Windows.
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "conform-test-")));
  atEnd(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  return folder;
}

export function makeLink(target, path) {
  needsUnix("links that any user may make");
  symlinkSync(target, path);
}

/** Where the doctor looks for the addresses and keys of agents. */
const withoutAgents = (cwd) => ({
  ANTHROPIC_API_KEY: "",
  ANTHROPIC_AUTH_TOKEN: "",
  ANTHROPIC_BASE_URL: "",
  ANTHROPIC_MODEL: "",
  CLAUDE_CONFIG_DIR: join(cwd, "home/.claude"),
  CLINE_PROVIDER_SETTINGS_PATH: join(cwd, "home/.cline/data/settings/providers.json"),
  CODEX_HOME: join(cwd, "home/.codex"),
  HERMES_HOME: join(cwd, "home/.hermes"),
  OLLAMA_HOST: "",
  OPENAI_API_BASE: "",
  OPENAI_API_KEY: "",
  OPENAI_BASE_URL: "",
  OPENAI_MODEL: "",
  OPENCODE_CONFIG: "",
  PI_CODING_AGENT_DIR: join(cwd, "home/.pi/agent"),
  QWEN_HOME: join(cwd, "home/.qwen"),
  XDG_CONFIG_HOME: join(cwd, "home/.config"),
});

/** No test reaches Hugging Face, or sees the user's own settings. */
export const isolatedEnv = (cwd) => ({
  CONFORM_API_KEY: "",
  CONFORM_TEMPLATES: "",
  FORCE_COLOR: "0",
  HF_HOME: "",
  HF_HUB_OFFLINE: "1",
  HF_TOKEN: "",
  HF_TOKEN_PATH: "",
  HUGGING_FACE_HUB_TOKEN: "",
  XDG_CACHE_HOME: join(cwd, ".cache"),
  ...withoutAgents(cwd),
});

/** A line of a stack in our code, or the last line of Node's own report. A user's plug-in may show its stack. */
const CRASH_TRACE = /^\s+at .*\/dist\/(?!replay\/plugins\/).*:\d+:\d+|^Node\.js v\d+/m;
const CRASH_SIGNALS = ["SIGABRT", "SIGSEGV", "SIGBUS"];

/** A crash also has an exit code and lacks what a test forbids, so it would pass many a test. */
export function refuseCrash(run) {
  if (CRASH_TRACE.test(run.stderr) || CRASH_SIGNALS.includes(run.signal))
    throw new Error(
      `conform crashed (${run.signal ?? `exit code ${run.code}`}):\n${run.stdout}${run.stderr}`,
    );
  return run;
}

/** `show` gets the text of each stream as it comes. `exited` gives the exit code and the signal. */
function spawnOwn({ args, cwd, env, input }, show) {
  const child = spawn(process.execPath, [inRepo("bin/conform.js"), ...args], { cwd, env });
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => show(stream, text));
  child.stdin.on("error", () => {});
  if (input !== null) child.stdin.end(input ?? "");
  return { child, kill: (signal) => child.kill(signal), exited: once(child, "close") };
}

/** Variables that count only when a process starts, and TMPDIR, with which tests see what its end leaves behind. */
const OF_A_WHOLE_PROCESS = /^(?:NODE_|LC_|LANG$|TZ$|TERM$|TMPDIR$)|_COLOR$/;

/** Where it can, it uses a process that has run a command before. Only a process of its own is given as `child`. */
function launch(args, { cwd = scratch(), env = {}, input, ownProcess = false } = {}) {
  requireTier("cli", "starts the command");
  const needsOwnProcess =
    ownProcess || input !== undefined || Object.keys(env).some((name) => OF_A_WHOLE_PROCESS.test(name));
  const command = {
    args: args.map(String),
    cwd,
    env: { ...process.env, ...isolatedEnv(cwd), ...env },
    input,
  };
  const changes = new EventEmitter().setMaxListeners(0);
  const { child, kill, exited } = (needsOwnProcess ? spawnOwn : startWarm)(command, (stream, text) => {
    run[stream] += text;
    changes.emit("change");
  });
  const run = { child, cwd, stdout: "", stderr: "" };
  run.ended = exited.then(([code, signal]) => {
    Object.assign(run, { code, signal });
    changes.emit("change");
    return refuseCrash(run);
  });
  run.stop = (signal = "SIGINT") => {
    needsUnix("signals");
    kill(signal);
    return run.ended;
  };
  run.waitFor = async (pattern) => {
    while (!pattern.test(run.stdout + run.stderr)) {
      if (run.code !== undefined)
        throw new Error(`conform ended without printing ${pattern}:\n${run.stdout}${run.stderr}`);
      await once(changes, "change");
    }
    // What was printed before it may still be in the other pipe, which the event loop reads in its next round.
    await nextTurn();
    await nextTurn();
    return pattern.exec(run.stdout + run.stderr);
  };
  atEnd(() => kill("SIGINT") && run.ended);
  return run;
}

/** A crash fails the file even if no test asks how the command ended. */
function watched(run) {
  run.ended.catch(() => {});
  atEnd(run.stop);
  return run;
}

/** Starts the command in a process of its own. */
export const start = (args, options) => watched(launch(args, { ...options, ownProcess: true }));

/** Runs the command to its end. */
export const conform = async (args, options) => launch(args, options).ended;

/** A run, with the results that it wrote as JSON. */
export async function results(args, options) {
  const file = join(scratch(), "results.json");
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const run = await conform(args.toSpliced(end, 0, "--json", file), options);
  try {
    return { ...run, results: JSON.parse(readFileSync(file, "utf8")).results };
  } catch {
    throw new Error(`conform wrote no results:\n${run.stdout}${run.stderr}`);
  }
}

export async function startRecorder(args, options) {
  const run = watched(launch(["record", "--port", "0", ...args], options));
  const [, url] = await run.waitFor(/client at (\S+)\/v1.*Ctrl-C/s);
  return Object.assign(run, { url, folder: join(run.cwd, "recordings") });
}

/** Each finding as `rule:layer`, with `?` after a warning. */
export const brief = ({ findings }) => [
  ...new Set(
    findings.map(({ rule, layer, severity }) => `${rule}:${layer}${severity === "warning" ? "?" : ""}`),
  ),
];
