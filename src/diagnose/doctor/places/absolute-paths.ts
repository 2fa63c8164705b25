import { statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";

function kindOf(word: string): "file" | "folder" | undefined {
  if (isAbsolute(word) || !/[./\\]/.test(word)) return undefined;
  try {
    return statSync(word).isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}

/** A folder stays as it was typed, since a server may name its model by it. */
export function withAbsolutePaths(words: readonly string[]): { words: string[]; caveats: string[] } {
  const folder = words.find((word) => kindOf(word) === "folder");
  return {
    words: words.map((word) => (kindOf(word) === "file" ? resolve(word) : word)),
    caveats: folder === undefined ? [] : [`Run it in ${process.cwd()}, where ${folder} is.`],
  };
}
