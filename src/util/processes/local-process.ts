// A process on this machine, and which program files may be run because of one.
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, win32 } from "node:path";

export interface LocalProcess {
  pid: number;
  words: string[];
  /** It runs as the same user as we do. */
  isOwn: boolean;
  /** Each of these is undefined where the system does not tell. */
  executable?: string;
  folder?: string;
  variables?: Record<string, string>;
  parent?: LocalProcess;
  /** The unit of systemd that has started it. */
  service?: { unit: string; isUserUnit: boolean };
  /** Its paths are then those of the container. */
  container?: { id?: string };
}

/** In lower case, and without `.exe`. */
export const nameOfProgram = (path: string): string =>
  win32
    .basename(path)
    .toLowerCase()
    .replace(/\.exe$/, "");

export const programName = ({ executable, words }: LocalProcess): string =>
  nameOfProgram(executable ?? words[0] ?? "");

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export const trustedFile = (path: string): string | undefined =>
  isAbsolute(path) && isProgram(path) ? path : undefined;

export function findOnPath(name: string): string | undefined {
  const endings = process.platform === "win32" ? [".exe", ".cmd", ".bat"] : [""];
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))).find(trustedFile);
}

/** Any user can listen on a port. So in place of another user's program, the one of that name on our PATH is taken. */
export function trustedProgram(found: LocalProcess): string | undefined {
  if (found.container) return undefined;
  if (found.isOwn) return found.executable && trustedFile(found.executable);
  return findOnPath(programName(found));
}

/** From entries of the form `NAME=value`. */
export const toVariables = (entries: readonly string[]): Record<string, string> =>
  Object.fromEntries(entries.filter((entry) => entry.includes("=")).map((entry) => entry.split(/=(.*)/s, 2)));

export interface Listener {
  /** What it is bound to, without brackets. */
  address: string;
  process: LocalProcess;
}
