import { existsSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";

export const BUNDLED_CASES = fileURLToPath(new URL("../../cases", import.meta.url));

/** A case that was made in memory has no file. */
export const isBundled = (file: string): boolean =>
  existsSync(file) && realpathSync(file).startsWith(BUNDLED_CASES + sep);
