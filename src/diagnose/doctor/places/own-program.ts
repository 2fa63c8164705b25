// How something that has no PATH of the user's starts conform.
import { isAbsolute, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { findOnPath } from "../../../util/processes/local-process.js";

const PACKAGE_FOLDER = resolve(fileURLToPath(new URL("../../../..", import.meta.url)));

export const OWN_SCRIPT = join(PACKAGE_FOLDER, "bin", "conform.js");

/** The folder that holds conform and all that it depends on. */
export function findInstallFolder(): string {
  const parts = PACKAGE_FOLDER.split(sep);
  const at = parts.indexOf("node_modules");
  return at < 0 ? PACKAGE_FOLDER : parts.slice(0, at + 1).join(sep);
}

/** A service has no PATH of the user's, and no working folder of ours. */
export function withAbsoluteProgram([program = "", ...args]: readonly string[]): string[] {
  if (program === "conform") return [process.execPath, OWN_SCRIPT, ...args];
  return [isAbsolute(program) ? program : (findOnPath(program) ?? program), ...args];
}
