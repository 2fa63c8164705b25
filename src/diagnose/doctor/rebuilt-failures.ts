// A recording, an agent's log or a pasted text names a fault with no server at hand. Cures are tried only once there is one.

import { Judge } from "../../assert/judge.js";
import { type Check, DIAGNOSIS_VERSION, type Diagnosis } from "../../core/diagnosis.js";
import { HOW_TO_GET_EVIDENCE } from "../../core/rebuilt.js";
import { loadFormats } from "../../formats/plugin-module.js";
import { loadLevels } from "../../replay/config.js";
import { isRebuiltFrom } from "../../traffic/importers/traffic-files.js";
import type { InputFiles } from "../../traffic/input-files.js";
import { STANDARD_INPUT } from "../../traffic/standard-input.js";
import { ConformError } from "../../util/errors.js";
import type { DiagnosisMasker } from "./masking.js";
import type { DoctorOptions } from "./options.js";
import { type RecordedFailure, readRecordedTraffic } from "./recorded-failures.js";
import { namesServer } from "./user-set-up.js";
import { checkUntried } from "./verdict.js";

/** No request of it can be sent to a server. */
export const isOnlyTold = ({ rebuilt }: RecordedFailure): boolean =>
  rebuilt?.lacks.includes("conversation") ?? false;

const SOURCES = { "agent-log": "the agent's log", "pasted-text": "the pasted text" };

export function toUntriedCheck(failure: RecordedFailure, masker: DiagnosisMasker): Check {
  const source = failure.rebuilt ? SOURCES[failure.rebuilt.from] : "the recording";
  const check = checkUntried({ subject: failure.id, recorded: failure }, `Named from ${source} alone.`);
  return masker.maskCheck({ ...check, checked_on: { evidence: "recording" } });
}

/** The faults that the files show by themselves. Throws the reason for having no server if they show none. */
export async function diagnoseWithoutServer(
  lack: unknown,
  { cases, recordings }: InputFiles,
  options: DoctorOptions,
  masker: DiagnosisMasker,
): Promise<{ diagnosis: Diagnosis; isComplete: boolean }> {
  const isAllTraffic = cases.length === 0 && recordings.length > 0;
  if (!(lack instanceof ConformError) || namesServer(options) || !isAllTraffic) throw lack;
  const judge = new Judge(await loadFormats(options.formats), loadLevels(options));
  const { failures, damaged } = await readRecordedTraffic(recordings, judge, masker, options);
  const checks = failures
    .filter(({ findings }) => findings.some(({ severity }) => severity === "error"))
    .map((failure) => toUntriedCheck(failure, masker));
  if (checks.length === 0)
    throw new ConformError(
      `${describeNoFault(recordings)} To check those, conform needs the server, but ${lack.message}`,
    );
  const notes = `No cure was tried: ${lack.message}`.split("\n").map((line) => masker.maskText(line));
  return { diagnosis: { version: DIAGNOSIS_VERSION, checks, notes }, isComplete: damaged.length === 0 };
}

const describeNoFault = (files: readonly string[]): string =>
  `no fault was found in ${files.map((file) => (file === STANDARD_INPUT ? "the input" : file)).join(", ")}, which clears neither your agent nor your server.`;

export function refuseEmptyCheck({ recordings }: InputFiles, paths: readonly string[]): never {
  throw new ConformError(
    recordings.some(isRebuiltFrom)
      ? `${describeNoFault(paths)}\n${HOW_TO_GET_EVIDENCE}`
      : `no case or exchange that can be checked was found in ${paths.join(", ")}`,
  );
}
