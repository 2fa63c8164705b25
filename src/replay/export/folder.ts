import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ConformError, explaining } from "../../model/errors.js";
import { FILES, type Files } from "./bundle.js";

/** Only an earlier export may be written over. */
export function checkFolder(folder: string): void {
  const there = existsSync(folder) ? explaining(`cannot write to ${folder}`, () => readdirSync(folder)) : [];
  if (there.length > 0 && ![FILES.case, FILES.curl, FILES.expected].every((name) => there.includes(name)))
    throw new ConformError(`${folder} holds other files. Give --out a new folder`);
}

export function writeFolder(folder: string, files: Files): void {
  explaining(`cannot write to ${folder}`, () => {
    mkdirSync(folder, { recursive: true });
    // What an earlier export left could hold the secrets that this one has replaced.
    for (const name of Object.values(FILES)) rmSync(join(folder, name), { force: true });
    for (const [name, content] of files)
      writeFileSync(join(folder, name), content, { mode: name.endsWith(".sh") ? 0o755 : 0o644 });
  });
}
