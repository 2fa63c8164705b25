// Folders for puppets and cases, which are removed even if the process ends early.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { explaining } from "../util/errors.js";

const folders = new Set<string>();

export function makeTemporaryFolder(prefix: string): string {
  const folder = explaining("cannot make a temporary folder", () => mkdtempSync(join(tmpdir(), prefix)));
  folders.add(folder);
  return folder;
}

export function removeTemporaryFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  folders.delete(folder);
}

process.on("exit", () => folders.forEach(removeTemporaryFolder));
