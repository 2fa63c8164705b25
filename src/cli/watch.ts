// Runs the command again whenever one of its files changes. Each run is a new process, so a parser module is loaded anew.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import chalk from "chalk";
import { printable } from "../report/terminal-text.js";
import { filesUnder } from "../traffic/input-files.js";
import { print } from "./output.js";
import { onInterrupt, STOP_MESSAGE } from "./signals.js";

/** Polling sees a file that an editor replaces, and works on mounted folders, where events may not. */
const POLL_MS = 300;
const BIN = fileURLToPath(new URL("../../bin/conform.js", import.meta.url));
/** Not logs, since the run's own output may be going into one. */
const READ_IN_FOLDERS = /\.(?:ya?ml|jsonl?|jinja|har|flows?|mitm|zip)$/i;
/** A case's template lies beside it, and so do the modules that a parser imports. */
const NEIGHBOURS = [
  [/\.(?:ya?ml|json)$/i, /\.jinja$/i],
  [/\.[cm]?js$/i, /\.[cm]?js$/i],
  [/\.py$/i, /\.py$/i],
];

function filesOf(path: string): string[] {
  try {
    if (statSync(path).isDirectory()) return filesUnder(path).filter((file) => READ_IN_FOLDERS.test(file));
    const wanted = NEIGHBOURS.find(([kind]) => kind?.test(path))?.[1];
    const beside = wanted ? readdirSync(dirname(path)).filter((name) => wanted.test(name)) : [];
    return [path, ...beside.map((name) => join(dirname(path), name))];
  } catch {
    // It is no file, or is gone for the moment.
    return [];
  }
}

function readStamps(paths: readonly string[], outputs: readonly string[]): Map<string, string> {
  const written = outputs.map((path) => resolve(path));
  const files = paths.flatMap(filesOf).filter((file) => !written.includes(resolve(file)));
  return new Map(
    files.map((file) => {
      const stats = statSync(file, { throwIfNoEntry: false });
      return [file, `${stats?.mtimeMs} ${stats?.size}`];
    }),
  );
}

/** Never returns. `argv` must not ask to watch again. */
export async function watch(
  argv: readonly string[],
  paths: readonly string[],
  outputs: readonly string[],
): Promise<never> {
  let child: ChildProcess | undefined;
  let ended: Promise<unknown> = Promise.resolve();
  let stopping = false;
  const stop = (): Promise<unknown> => {
    stopping = true;
    // A run that has ended cannot be told, and need not be.
    child?.send(STOP_MESSAGE, () => {});
    return ended;
  };
  onInterrupt(stop);
  let stamps = readStamps(paths, outputs);
  for (;;) {
    const run = spawn(process.execPath, [BIN, ...argv], { stdio: ["ignore", "inherit", "inherit", "ipc"] });
    child = run;
    stopping = false;
    ended = once(run, "close").then(
      () => stopping || print(chalk.dim("Watching for changes. Ctrl-C stops.")),
    );
    let changed: string | undefined;
    while (changed === undefined) {
      await sleep(POLL_MS);
      const [before, now] = [stamps, readStamps(paths, outputs)];
      changed = [...now.keys(), ...before.keys()].find((file) => now.get(file) !== before.get(file));
      stamps = now;
    }
    await stop();
    console.clear();
    print(chalk.dim(`${printable(changed)} changed.`));
  }
}
