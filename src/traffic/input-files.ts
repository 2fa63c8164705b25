// Finds the cases and the traffic among the paths that a user gives.

import { statSync } from "node:fs";
import { basename, dirname, extname, resolve, sep } from "node:path";
import type { Exchange } from "../core/exchange.js";
import { CONFIG_FILES } from "../core/options.js";
import { ConformError, describeError } from "../util/errors.js";
import { FolderWalk } from "../util/folder-walk.js";
import {
  head,
  isTrafficFile,
  readTraffic,
  startsAsPastedJson,
  startsAsText,
} from "./importers/traffic-files.js";
import { explainOtherInput, explainUnreadable, suggestForWord } from "./refusals.js";
import { STANDARD_INPUT } from "./standard-input.js";

export const isCaseFile = (path: string): boolean =>
  [".yaml", ".yml", ".json"].includes(extname(path).toLowerCase());

/** Playwright names the bodies beside its archive after their SHA-1, and those in JSON are no cases. */
const ATTACHED_BODY = /^[\da-f]{40}\.json$/;

function isIgnored(path: string): boolean {
  const name = basename(path);
  return (
    name.startsWith(".") || name === "node_modules" || CONFIG_FILES.includes(name) || ATTACHED_BODY.test(name)
  );
}

export function filesUnder(folder: string): string[] {
  const walk = new FolderWalk(isIgnored);
  return [...walk.filesIn(folder), ...walk.linkedFiles()];
}

export interface InputFiles {
  cases: string[];
  recordings: string[];
}

function isFolder(path: string): boolean {
  try {
    return path !== STANDARD_INPUT && statSync(path).isDirectory();
  } catch (error) {
    throw new ConformError(`cannot read ${path}: ${describeError(error)}${suggestForWord(path)}`);
  }
}

/** Whether a file that the user has named is to be read as a pasted text. Throws if it cannot be judged at all. */
function isPastedText(path: string): boolean {
  if (path !== STANDARD_INPUT && isTrafficFile(path)) return false;
  const other = explainOtherInput(path, head(path));
  if (other) throw new ConformError(other);
  if (isCaseFile(path)) return startsAsPastedJson(path);
  if (!startsAsText(path)) throw new ConformError(explainUnreadable(path));
  return true;
}

/** In a folder, other kinds of file are skipped. A text that is named, and is of no other kind, is a pasted one. */
export function findInputs(paths: readonly string[], passOver = (_file: string) => false): InputFiles {
  const walk = new FolderWalk((path) => isIgnored(path) || passOver(path));
  const pasted = new Set<string>();
  const direct = paths.flatMap((path) => {
    if (isFolder(path)) return walk.filesIn(path);
    if (isPastedText(path)) pasted.add(resolve(path));
    return [path];
  });
  const found = [...direct, ...walk.linkedFiles()];
  const files = [...new Map(found.map((file) => [resolve(file), file])).values()];
  const recordings = new Set(files.filter((file) => pasted.has(resolve(file)) || isTrafficFile(file)));
  return {
    cases: files.filter((file) => !recordings.has(file) && isCaseFile(file)),
    recordings: [...recordings],
  };
}

/** Ids are made of the file's name. Where two files share one, the folder tells them apart. */
export function idPrefix(file: string, files: readonly string[]): string {
  const shared = files.some((other) => other !== file && basename(other) === basename(file));
  return shared ? `${dirname(file).replaceAll(sep, "/")}/` : "";
}

/** `onDamage` is for callers that give a verdict: what is cut off or damaged may have shown a fault. It is a warning too. */
export async function* readExchanges(
  files: readonly string[],
  warn: (message: string) => void,
  onDamage?: (message: string, file: string) => void,
): AsyncGenerator<[Exchange, file: string]> {
  for (const file of files) {
    const prefix = idPrefix(file, files);
    const noteDamage = (message: string): void => {
      warn(message);
      onDamage?.(message, file);
    };
    for await (const exchange of readTraffic(file, warn, noteDamage))
      yield [{ ...exchange, id: prefix + exchange.id }, file];
  }
}
