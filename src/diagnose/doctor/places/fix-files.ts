// The files that a place needs. None of them holds a secret.
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { listCommandSecrets } from "../../../cases/redaction/command-secrets.js";
import type { FixFiles } from "../../../engines/places.js";
import { findOnPath } from "../../../util/processes/local-process.js";
import { saveInFolder } from "../fix-folder.js";
import type { DiagnosisMasker } from "../masking.js";

const BOM = /^\uFEFF/;
/** The most lines around a change first. A line beside it may hold a key. */
const CONTEXT_LINES = [2, 1, 0];
/** `api-key = x` in a preset and `api_key: x` in YAML, spelt as a command would. */
const asAssignments = (text: string): string => text.replace(/[ \t]*[:=][ \t]*/g, "=");

export function openFixFiles(folder: string, masker: DiagnosisMasker): FixFiles {
  const save: FixFiles["save"] = (name, extension, text) => saveInFolder(folder, name, extension, text);

  async function holdsSecret(lines: string): Promise<boolean> {
    const text = lines.replace(/^[-+ ]/gm, "");
    return masker.mask(text) !== text || (await listCommandSecrets([text, asAssignments(text)])).length > 0;
  }

  async function savePatch(path: string, change: (text: string) => string | undefined) {
    const before = await readFile(path, "utf8").catch(() => undefined);
    const after = before === undefined ? undefined : change(before.replace(BOM, ""));
    if (before === undefined || after === undefined) return undefined;
    const changed = (BOM.exec(before)?.[0] ?? "") + after;
    const name = basename(path);
    for (const context of CONTEXT_LINES) {
      const options = { context, headerOptions: FILE_HEADERS_ONLY };
      const diff = createTwoFilesPatch(name, name, before, changed, undefined, undefined, options);
      const excerpt = diff.slice(diff.indexOf("\n@@") + 1);
      if (await holdsSecret(excerpt)) continue;
      const file = save(name, ".diff", diff);
      const keepsLineEnds = before.includes("\r\n") ? ["--binary"] : [];
      const words = ["patch", "--forward", "--backup", ...keepsLineEnds, path, file];
      // Windows has no `patch`, so there the excerpt alone says what to change.
      const commands = process.platform === "win32" && !findOnPath("patch") ? [] : [{ words }];
      return { file, excerpt: excerpt.replaceAll("\r", ""), commands };
    }
    return undefined;
  }

  return { save, savePatch };
}
