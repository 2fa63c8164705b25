// How the commands that the doctor writes start conform.

import { isAbsolute, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { withPortableHome } from "../../cases/redaction/own-paths.js";
import { findOwnCommand } from "../../report/own-command.js";
import { findOnPath } from "../../util/processes/local-process.js";
import { withHomeFolder } from "../../util/shells/command.js";
import { commandLine } from "../../util/shells/user-shell.js";

const PACKAGE_FOLDER = resolve(fileURLToPath(new URL("../../..", import.meta.url)));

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

/** For the user's shell, in which a fresh clone has no `conform`. Its script is named in full, as are a cure's files. */
export function withOwnProgram(words: readonly string[]): readonly string[] {
  if (words[0] !== "conform") return words;
  const own = findOwnCommand();
  return [...(own[0] === "node" ? ["node", OWN_SCRIPT] : own), ...words.slice(1)];
}

/** For arguments that hold no secret. */
export function conformCommand(...args: string[]): string {
  const program = withOwnProgram(["conform"]).map((word) => withHomeFolder(withPortableHome(word)));
  return commandLine(...program, ...args);
}
