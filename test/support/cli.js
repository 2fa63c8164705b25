// Runs the real command, as a user would.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { requireTier } from "./tiers.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const inRepo = (...path) => join(ROOT, ...path);

const cleanups = [];

/** Ends what a test file started. */
export async function cleanUp() {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

export const atEnd = (cleanup) => cleanups.push(cleanup);

/** A new folder with these files in it. An object is written as JSON. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "conform-test-"));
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

/** No test reaches Hugging Face, or sees the user's own settings. */
export const isolatedEnv = (cwd) => ({
  CONFORM_TEMPLATES: "",
  FORCE_COLOR: "0",
  HF_HOME: "",
  HF_HUB_OFFLINE: "1",
  HF_TOKEN: "",
  HF_TOKEN_PATH: "",
  HUGGING_FACE_HUB_TOKEN: "",
  XDG_CACHE_HOME: join(cwd, ".cache"),
});

export function start(args, { cwd = scratch(), env, input = "" } = {}) {
  requireTier("cli", "starts the command");
  const child = spawn(process.execPath, [inRepo("bin/conform.js"), ...args], {
    cwd,
    env: { ...process.env, ...isolatedEnv(cwd), ...env },
  });
  const run = { child, cwd, stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream]
      .setEncoding("utf8")
      .on("data", (text) => Object.assign(run, { [stream]: run[stream] + text }));
  child.stdin.on("error", () => {});
  if (input !== null) child.stdin.end(input);
  run.ended = once(child, "close").then(([code]) => Object.assign(run, { code }));
  run.stop = (signal = "SIGINT") => {
    child.kill(signal);
    return run.ended;
  };
  run.waitFor = async (pattern) => {
    while (!pattern.test(run.stdout + run.stderr)) {
      if (run.code !== undefined)
        throw new Error(`conform ended without printing ${pattern}:\n${run.stdout}${run.stderr}`);
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    return pattern.exec(run.stdout + run.stderr);
  };
  atEnd(run.stop);
  return run;
}

export const conform = (args, options) => start(args, options).ended;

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
  const run = start(["record", "--port", "0", ...args], options);
  const [, url] = await run.waitFor(/client at (\S+)\/v1.*Ctrl-C/s);
  return Object.assign(run, { url, folder: join(run.cwd, "recordings") });
}

/** Each finding as `rule:layer`, with `?` after a warning. */
export const brief = ({ findings }) => [
  ...new Set(
    findings.map(({ rule, layer, severity }) => `${rule}:${layer}${severity === "warning" ? "?" : ""}`),
  ),
];
