// The folder that holds the files of fixes. No file that is already there is ever changed.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { explaining } from "../../util/errors.js";
import { makeUntrackedFolder } from "../../util/untracked-folder.js";

export const DEFAULT_FIX_FOLDER = "conform-fixes";

/** Returns the absolute path. Where another text has the name, a number is added to it. */
export function saveInFolder(folder: string, name: string, extension: string, text: string): string {
  const stem = name.replace(/[^\p{L}\p{N}_.+-]+/gu, "-").replace(/^[.-]+/, "");
  return explaining(`cannot write to ${folder}`, () => {
    makeUntrackedFolder(folder);
    for (let number = 1; ; number++) {
      const path = resolve(folder, `${stem}${number > 1 ? `-${number}` : ""}${extension}`);
      if (!existsSync(path)) writeFileSync(path, text, { flag: "wx" });
      if (readFileSync(path).equals(Buffer.from(text))) return path;
    }
  });
}
