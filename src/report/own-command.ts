import { basename, dirname, relative } from "node:path";
import { withoutHome, withPortableHome } from "../cases/redaction/own-paths.js";

/** The words that start conform again. In a fresh clone, or as a project's dependency, it is not on the path. */
export function findOwnCommand(script = process.argv[1] ?? "", cwd = process.cwd()): string[] {
  if (basename(script) === "conform" && basename(dirname(script)) === ".bin") return ["npx", "conform"];
  if (basename(script) !== "conform.js" || script.includes("node_modules")) return ["conform"];
  const near = relative(cwd, script);
  return ["node", near.startsWith("..") ? withoutHome(withPortableHome(script)) : near];
}
