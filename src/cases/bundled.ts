import { realpathSync } from "node:fs";
import { sep } from "node:path";
import { fileURLToPath } from "node:url";

export const BUNDLED_CASES = fileURLToPath(new URL("../../cases", import.meta.url));

export const isBundled = (file: string): boolean => realpathSync(file).startsWith(BUNDLED_CASES + sep);
