// A recording, an agent's log or a pasted text names a fault with no server at hand. Cures are tried only once there is one.

import type { Client } from "../../core/clients.js";
import { type Check, DIAGNOSIS_VERSION, type Diagnosis } from "../../core/diagnosis.js";
import { ignore } from "../../core/options.js";
import { HOW_TO_GET_EVIDENCE } from "../../core/rebuilt.js";
import { loadFormats } from "../../formats/plugin-module.js";
import { loadLevels } from "../../replay/config.js";
import { isRebuiltFrom } from "../../traffic/importers/traffic-files.js";
import type { InputFiles } from "../../traffic/input-files.js";
import { STANDARD_INPUT } from "../../traffic/standard-input.js";
import { ConformError } from "../../util/errors.js";
import { listTriableAgents } from "./agent-questions.js";
import type { DiagnosisMasker } from "./masking.js";
import type { DoctorOptions } from "./options.js";
import { type RecordedFailure, readRecordedTraffic } from "./recorded-failures.js";
import { isLive } from "./set-up.js";
import { namesPrograms } from "./user-set-up/programs.js";
import type { UserSetUp } from "./user-set-up.js";

export function namesServer(options: DoctorOptions): boolean {
  const { server = [], command = [], serverArgs = [], template, modelFile } = options;
  const words = server.length + command.length + serverArgs.length;
  return words > 0 || (template ?? modelFile) !== undefined || namesPrograms(options);
}

/** No request of it can be sent to a server. */
export const isOnlyTold = ({ rebuilt }: RecordedFailure): boolean =>
  rebuilt?.lacks.includes("conversation") ?? false;

const SOURCES = { "agent-log": "the agent's log", "pasted-text": "the pasted text" };

export function toUntriedCheck(
  { id, findings, similar, rebuilt }: RecordedFailure,
  masker: DiagnosisMasker,
): Check {
  const source = rebuilt ? SOURCES[rebuilt.from] : "the recording";
  return masker.maskCheck({
    subject: id,
    verdict: "broken",
    checked_on: { evidence: "recording" },
    findings,
    cause: findings[0]?.message,
    tried: [],
    advice: [...new Set(findings.flatMap(({ next }) => next ?? []))],
    similar,
    note: `Named from ${source} alone.`,
  });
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
  const { warn = ignore, signal } = options;
  const [formats, levels] = [await loadFormats(options.formats), loadLevels(options)];
  const damaged: string[] = [];
  const failures = await readRecordedTraffic(recordings, {
    formats,
    levels,
    warn,
    signal,
    masker,
    onDamage: (damage) => void damaged.push(damage),
  });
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

/** The agents with which to go on to the server. `usual` stand in for one that a pasted text does not name. */
export function listAgentsBehind(
  failures: RecordedFailure[],
  user: UserSetUp,
  usual: readonly Client[],
): Client[] {
  const { setUp } = user;
  const takesAgents = isLive(setUp) || (setUp.template !== undefined && !setUp.server.abilities.onlyParses);
  const behind = failures.flatMap(({ rebuilt }) => (rebuilt ? (rebuilt.client ?? usual) : []));
  return takesAgents ? listTriableAgents([...new Set(behind)], user) : [];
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
