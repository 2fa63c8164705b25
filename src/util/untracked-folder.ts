import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const IGNORE_ALL = "# conform made this folder for recordings or reports, which can hold private text.\n*\n";

/** Makes a folder that `git add` passes over. One that is already there is the user's, and stays as it is. */
export function makeUntrackedFolder(folder: string, mode?: number): void {
  const isNew = mkdirSync(folder, { recursive: true, mode }) !== undefined;
  if (isNew) writeFileSync(join(folder, ".gitignore"), IGNORE_ALL);
}
