import { statSync } from "node:fs";
import { basename, dirname, extname, resolve, sep } from "node:path";
import { RULES } from "../assert/rules/index.js";
import { loadCase } from "../cases/load.js";
import type { Registry } from "../formats/registry.js";
import { ConformError, causeOf, explaining } from "../model/errors.js";
import type { Exchange } from "../model/exchange.js";
import type { Subject } from "../model/subject.js";
import { isTrafficFile, readTraffic } from "../recorder/importers/traffic-files.js";
import { FolderWalk } from "./folder-walk.js";

export const CONFIG_FILES = ["conform.config.yaml", "conform.config.yml", "conform.config.json"];

export const isCaseFile = (path: string): boolean =>
  [".yaml", ".yml", ".json"].includes(extname(path).toLowerCase());

function isIgnored(path: string): boolean {
  const name = basename(path);
  return name.startsWith(".") || name === "node_modules" || CONFIG_FILES.includes(name);
}

export function filesUnder(folder: string): string[] {
  const walk = new FolderWalk(isIgnored);
  return [...walk.filesIn(folder), ...walk.linkedFiles()];
}

export interface InputFiles {
  cases: string[];
  recordings: string[];
}

/** In a folder, other kinds of file are passed over. A file that is named must be of a known kind. */
export function findInputs(paths: readonly string[], passOver = (_file: string) => false): InputFiles {
  const walk = new FolderWalk((path) => isIgnored(path) || passOver(path));
  const direct = paths.flatMap((path) => {
    if (explaining(`cannot read ${path}`, () => statSync(path)).isDirectory()) return walk.filesIn(path);
    if (isCaseFile(path) || isTrafficFile(path)) return [path];
    throw new ConformError(
      `${path} is neither a case (.yaml, .yml, .json) nor a recording, HAR file, mitmproxy flow file or llama-server log`,
    );
  });
  const found = [...direct, ...walk.linkedFiles()];
  const files = [...new Map(found.map((file) => [resolve(file), file])).values()];
  const recordings = new Set(files.filter(isTrafficFile));
  return {
    cases: files.filter((file) => !recordings.has(file) && isCaseFile(file)),
    recordings: [...recordings],
  };
}

function checkNames(
  { file, format, expectedFindings, promotedFor = [], levels = {} }: Subject,
  formats: Registry,
): void {
  try {
    if (format !== undefined) formats.get(format);
  } catch (error) {
    throw new ConformError(`${file}: format: ${causeOf(error)}`);
  }
  const known = RULES.map(({ id }) => id);
  const named = {
    "expect.findings": expectedFindings,
    promoted_for: promotedFor,
    rules: Object.keys(levels),
  };
  for (const [field, ids] of Object.entries(named)) {
    const unknown = ids.find((id) => !known.includes(id));
    if (unknown !== undefined)
      throw new ConformError(`${file}: ${field}: unknown rule "${unknown}". Known: ${known.join(", ")}`);
  }
}

/** Loads all cases before any runs, so that a broken one is reported at once. */
export function loadCases(files: readonly string[], formats: Registry): Subject[] {
  const byId = new Map<string, Subject>();
  for (const file of files) {
    const subject = loadCase(file);
    checkNames(subject, formats);
    const twin = byId.get(subject.id);
    if (twin) throw new ConformError(`${file}: the id "${subject.id}" is also that of ${twin.file}`);
    byId.set(subject.id, subject);
  }
  return [...byId.values()];
}

/** Ids are made of the file's name. Where two files share one, the folder tells them apart. */
export function idPrefix(file: string, files: readonly string[]): string {
  const shared = files.some((other) => other !== file && basename(other) === basename(file));
  return shared ? `${dirname(file).replaceAll(sep, "/")}/` : "";
}

export async function* readExchanges(
  files: readonly string[],
  warn: (message: string) => void,
): AsyncGenerator<[Exchange, file: string]> {
  for (const file of files) {
    const prefix = idPrefix(file, files);
    for await (const exchange of readTraffic(file, warn))
      yield [{ ...exchange, id: prefix + exchange.id }, file];
  }
}
