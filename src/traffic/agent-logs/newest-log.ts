// Where agents keep their logs. Only the start of a log is read, for the folder in which its agent ran.
import { readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Client } from "../../core/clients.js";
import { head } from "../importers/traffic-files.js";

export interface FoundLog {
  client: Client;
  file: string;
  changedAt: Date;
}

/** Codex has the logs of all folders in one place, and each must be opened to tell. */
const MAX_OPENED = 200;

const homeOf = (variable: string, ...usual: string[]): string =>
  process.env[variable] || join(homedir(), ...usual);

const newestFirst = (a: FoundLog, b: FoundLog): number => b.changedAt.getTime() - a.changedAt.getTime();

function listLogs(client: Client, folder: string, recursive = false): FoundLog[] {
  try {
    return readdirSync(folder, { recursive, encoding: "utf8" })
      .filter((name) => name.endsWith(".jsonl"))
      .map((name) => join(folder, name))
      .map((file) => ({ client, file, changedAt: statSync(file).mtime }))
      .sort(newestFirst);
  } catch {
    return [];
  }
}

function ranIn({ file }: FoundLog, folder: string): boolean {
  try {
    return /"cwd":("(?:[^"\\]|\\.)*")/.exec(head(file))?.[1] === JSON.stringify(folder);
  } catch {
    return false;
  }
}

/** opencode is not among them, since it keeps its sessions in a database. */
export function findNewestLog(folder: string): FoundLog | undefined {
  const forClaude = folder.replace(/[^a-z\d]/gi, "-");
  const forPi = `--${folder.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`;
  return [
    listLogs("claude-code", join(homeOf("CLAUDE_CONFIG_DIR", ".claude"), "projects", forClaude)),
    listLogs("codex", join(homeOf("CODEX_HOME", ".codex"), "sessions"), true),
    listLogs("pi", join(homeOf("PI_CODING_AGENT_DIR", ".pi", "agent"), "sessions", forPi)),
  ]
    .flatMap((logs) => logs.slice(0, MAX_OPENED).find((log) => ranIn(log, folder)) ?? [])
    .sort(newestFirst)[0];
}
