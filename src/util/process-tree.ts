// A command may be a wrapper whose child is the real server, so it is ended together with all that it started.
import { type ChildProcess, spawnSync } from "node:child_process";
import type { Socket } from "node:net";
import { basename } from "node:path";
// Unlike Node's own, it can start the .cmd wrappers that installers write on Windows.
import spawn from "cross-spawn";
import { systemProgram } from "./processes/windows.js";

const HAS_GROUPS = process.platform !== "win32";
export const STOP_GRACE_MS = 3000;
const TASKKILL_PATIENCE_MS = 10_000;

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

const running = new Set<ChildProcess>();

/** Where taskkill fails, only the first process can be ended. */
function endWindowsTree(child: ChildProcess): void {
  const hasExited = child.exitCode !== null || child.signalCode !== null;
  const args = ["/pid", String(child.pid), "/t", "/f"];
  const options = { timeout: TASKKILL_PATIENCE_MS, windowsHide: true };
  if (!hasExited && spawnSync(systemProgram("taskkill.exe"), args, options).status === 0) return;
  if (!hasExited && child.kill())
    process.stderr.write(
      `warning: taskkill failed, so what ${basename(child.spawnfile)} has started may still be running. Look for it in the Task Manager.\n`,
    );
  // What is left would hold the pipes open, and with them this process.
  child.stdout?.destroy();
  child.stderr?.destroy();
}

export function signalTree(child: ChildProcess, signal: NodeJS.Signals): void {
  const { pid } = child;
  // The id of a tree that has ended may be another's by now.
  if (pid === undefined || !running.has(child)) return;
  try {
    if (HAS_GROUPS) process.kill(-pid, signal);
    else endWindowsTree(child);
  } catch {
    // It has left already.
  }
}

process.on("exit", () => {
  for (const child of running) signalTree(child, "SIGTERM");
});

/** Starts a program or a shell line, whose processes end when this one does, however that happens. */
export function spawnTree(
  command: string | readonly string[],
  env = process.env,
  stdin: "ignore" | "pipe" = "ignore",
): ChildProcess {
  const [program = "", ...args] = [command].flat();
  const shell = typeof command === "string";
  const child = spawn(program, args, { env, shell, detached: HAS_GROUPS, stdio: [stdin, "pipe", "pipe"] });
  const { pid } = child;
  if (pid === undefined) return child;
  running.add(child);
  if (HAS_GROUPS) mention(pid);
  return child.on("close", () => {
    if (HAS_GROUPS) {
      signalTree(child, "SIGKILL");
      mention(pid);
    }
    running.delete(child);
  });
}
