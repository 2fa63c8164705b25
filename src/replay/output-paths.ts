// Refuses an output that would replace one of the user's own files.
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { loadCase } from "../cases/load.js";
import { isWrittenInPlace } from "../report/output-file.js";
import { head, isTrafficFile, startsAsRecording } from "../traffic/importers/traffic-files.js";
import { isCaseFile } from "../traffic/input-files.js";
import { ConformError, explaining, unlessItThrows } from "../util/errors.js";
import { isResultsFile } from "./results-file.js";

/** By this tag, minimize tells its own earlier output from a case that someone wrote. */
export const MINIMIZED_TAG = "minimized";

/** What a file may hold that no other kind of output may replace. */
type Content = "traffic" | "a case" | "a minimized case" | "a chat template" | "a model";

/** A case that does not load is still someone's work, so its one required field has to tell. */
const REQUEST_FIELD = /(?:^|\{)[ \t]*request[ \t]*:|["']request["']\s*:/m;

function isMinimized(file: string): boolean {
  const tags = unlessItThrows(() => loadCase(file).tags);
  return tags !== undefined && (tags.includes(MINIMIZED_TAG) || file.endsWith(".min.yaml"));
}

function contentOf(file: string): Content | undefined {
  if (isResultsFile(file)) return undefined;
  if (isTrafficFile(file) || startsAsRecording(file)) return "traffic";
  const start = head(file);
  if (start.startsWith("GGUF")) return "a model";
  if (/\.jinja$/i.test(file)) return "a chat template";
  if (!isCaseFile(file) || !REQUEST_FIELD.test(start)) return undefined;
  return isMinimized(file) ? "a minimized case" : "a case";
}

/** Equal for two paths that lead to one file, whether or not it exists yet. */
function identityOf(path: string): string {
  const absolute = resolve(path);
  const parent = dirname(absolute);
  if (!existsSync(absolute))
    return parent === absolute ? absolute : join(identityOf(parent), basename(absolute));
  const { dev, ino } = statSync(absolute, { bigint: true });
  return `${dev}:${ino}`;
}

export const isSameFile = (one: string, other: string): boolean => identityOf(one) === identityOf(other);

function checkContent(path: string, replaceable?: Content): void {
  const isJobSummary = path === process.env.GITHUB_STEP_SUMMARY;
  if (!existsSync(path) || statSync(path).size === 0 || isJobSummary) return;
  // A kind may show in the name of the link, or only in that of the file behind it.
  const contents = [path, realpathSync(path)].map(contentOf);
  const kept = contents.find((content) => content !== undefined && content !== replaceable);
  if (kept) throw new ConformError(`${path} holds ${kept}, which would be lost. Write the output elsewhere`);
}

export function refuseInputs(outputs: readonly string[], inputs: readonly string[]): void {
  const taken = new Set(inputs.map(identityOf));
  for (const path of outputs) {
    const inPlace = explaining(`cannot write ${path}`, () => isWrittenInPlace(path));
    // Standard output and standard error may well lead to one file.
    const identity = inPlace ? resolve(path) : identityOf(path);
    if (taken.has(identity))
      throw new ConformError(
        `${path} is an input of this run, or another of its outputs. Write it elsewhere`,
      );
    taken.add(identity);
  }
}

/** `replaceable` is what the command itself writes, since an earlier output may be replaced. */
export function checkPaths(
  outputs: readonly string[],
  inputs: readonly string[],
  replaceable?: Content,
): void {
  refuseInputs(outputs, inputs);
  for (const path of outputs) if (!isWrittenInPlace(path)) checkContent(path, replaceable);
}
