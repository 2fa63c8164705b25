import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPLAY_ENGINES } from "../../engines/registry.js";
import { ConformError, explaining } from "../../util/errors.js";
import { FILES, type Files } from "./bundle.js";

const ENGINES_FILES = REPLAY_ENGINES.flatMap(({ replay }) => replay.bundleFiles ?? []);

/** Only an earlier export may be written over. */
export function checkFolder(folder: string): void {
  const there = existsSync(folder) ? explaining(`cannot write to ${folder}`, () => readdirSync(folder)) : [];
  if (there.length > 0 && ![FILES.case, FILES.curl, FILES.expected].every((name) => there.includes(name)))
    throw new ConformError(`${folder} holds other files. Give --out a new folder`);
}

/** All of an earlier export goes, since it could hold the secrets that this one has replaced. */
export const replacedPaths = (folder: string, files: Files): string[] =>
  [...new Set([...Object.values(FILES), ...ENGINES_FILES, ...files.keys()])].map((name) =>
    join(folder, name),
  );

export function writeFolder(folder: string, files: Files): void {
  explaining(`cannot write to ${folder}`, () => {
    mkdirSync(folder, { recursive: true });
    for (const path of replacedPaths(folder, files)) rmSync(path, { force: true });
    for (const [name, content] of files)
      writeFileSync(join(folder, name), content, { mode: name.endsWith(".sh") ? 0o755 : 0o644 });
  });
}
