// How something that has no PATH of the user's starts conform.
import { join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const PACKAGE_FOLDER = resolve(fileURLToPath(new URL("../../../..", import.meta.url)));

export const OWN_SCRIPT = join(PACKAGE_FOLDER, "bin", "conform.js");

/** The folder that holds conform and all that it depends on. */
export function findInstallFolder(): string {
  const parts = PACKAGE_FOLDER.split(sep);
  const at = parts.indexOf("node_modules");
  return at < 0 ? PACKAGE_FOLDER : parts.slice(0, at + 1).join(sep);
}
