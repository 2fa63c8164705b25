// A command may be a wrapper whose child is the real server, so it is ended together with all that it started.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import type { Socket } from "node:net";

const HAS_GROUPS = process.platform !== "win32";
export const STOP_GRACE_MS = 3000;

/** Nothing in this process runs after SIGKILL. So another holds a pipe from it, and acts when that closes. */
const WATCHDOG = `
const groups = new Set();
const signal = (name) => {
  for (const pid of groups) try { process.kill(-pid, name); } catch { groups.delete(pid); }
};
require("node:readline").createInterface({ input: process.stdin })
  .on("line", (line) => groups.delete(Number(line)) || groups.add(Number(line)))
  .on("close", () => {
    signal("SIGTERM");
    setInterval(() => { signal(0); if (groups.size === 0) process.exit(); }, 20);
    setTimeout(() => { signal("SIGKILL"); process.exit(); }, ${STOP_GRACE_MS});
  });`;

let watchdog: ChildProcess | undefined;

/** The first mention of a group puts it under watch, and the second takes it off. */
function mention(pid: number): void {
  if (!watchdog) {
    watchdog = spawn(process.execPath, ["--input-type=commonjs", "-e", WATCHDOG], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    watchdog.on("error", () => {}).unref();
    (watchdog.stdin as Socket).on("error", () => {}).unref();
  }
  watchdog.stdin?.write(`${pid}\n`);
}

export function signalTree({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  try {
    if (HAS_GROUPS) process.kill(-pid, signal);
    else spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
  } catch {
    // It has left already.
  }
}

const running = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of running) signalTree(child, "SIGTERM");
});

/** Starts a command whose processes end when this one does, however that happens. Its output is piped. */
export function spawnTree([program = "", ...args]: readonly string[], env: NodeJS.ProcessEnv): ChildProcess {
  const child = spawn(program, args, { env, detached: HAS_GROUPS, stdio: ["ignore", "pipe", "pipe"] });
  const { pid } = child;
  if (pid === undefined) return child;
  running.add(child);
  if (HAS_GROUPS) mention(pid);
  return child.on("close", () => {
    running.delete(child);
    if (!HAS_GROUPS) return;
    signalTree(child, "SIGKILL");
    mention(pid);
  });
}
