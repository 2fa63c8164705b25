// Older builds keep what `-hf` downloads in a folder of llama.cpp's own, with no subfolders.
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export function flatCacheFolder(env = process.env, platform = process.platform): string {
  const ofSystem: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(homedir(), "Library", "Caches"),
    win32: env.LOCALAPPDATA || join(homedir(), "AppData", "Local"),
  };
  const caches = ofSystem[platform] ?? (env.XDG_CACHE_HOME || join(homedir(), ".cache"));
  return env.LLAMA_CACHE || join(caches, "llama.cpp");
}

export const flatName = (path: string): string => path.replaceAll("/", "_");

/** `choose` gets the flat names of the repository's files. */
export function findInFlatCache(
  repository: string,
  choose: (names: string[]) => string | undefined,
): string | undefined {
  const [folder, prefix] = [flatCacheFolder(), flatName(`${repository}/`)];
  const own = existsSync(folder) ? readdirSync(folder).filter((name) => name.startsWith(prefix)) : [];
  const chosen = choose(own.map((name) => name.slice(prefix.length)));
  return chosen && join(folder, prefix + chosen);
}
