// The `doctor` workflow: checks agents, cases and recordings on a set-up, and searches for a fix for what fails.

import { resolve } from "node:path";
import { checkOptions } from "../core/check-options.js";
import { CLIENTS, USUAL_CLIENTS } from "../core/clients.js";
import { DIAGNOSIS_VERSION, type Diagnosis } from "../core/diagnosis.js";
import { type ExitCode, ignore } from "../core/options.js";
import type { Program } from "../engines/program.js";
import { loadLevels } from "../replay/config.js";
import { outputPaths } from "../replay/gate.js";
import { checkPaths } from "../replay/output-paths.js";
import { setUpFiles } from "../replay/set-up-files.js";
import { abortable } from "../replay/targets/wrappers.js";
import { diffFixTemplate } from "../report/doctor-page.js";
import type { TemplateDiffs } from "../report/page/about.js";
import { findInputs, type InputFiles } from "../traffic/input-files.js";
import { ConformError } from "../util/errors.js";
import { listAgentQuestions, listTriableAgents } from "./doctor/agent-questions.js";
import { describeCheckedOn } from "./doctor/checked-on.js";
import { withGate } from "./doctor/ci-gate.js";
import { examineAll } from "./doctor/cure.js";
import { askAboutFailure, listCaseQuestions } from "./doctor/file-questions.js";
import { isAddressWord } from "./doctor/finding/address.js";
import { DEFAULT_FIX_FOLDER } from "./doctor/fix-folder.js";
import { refuseStrayPort } from "./doctor/listen/options.js";
import { offerNewestLog } from "./doctor/log-offer.js";
import { DiagnosisMasker } from "./doctor/masking.js";
import { DOCTOR_OPTIONS, type DoctorOptions } from "./doctor/options.js";
import { DoctorOutputs } from "./doctor/outputs.js";
import { askFromOutside } from "./doctor/outside.js";
import { publishedTemplate } from "./doctor/published-template.js";
import type { Question } from "./doctor/question.js";
import {
  diagnoseWithoutServer,
  isOnlyTold,
  listAgentsBehind,
  refuseEmptyCheck,
  toUntriedCheck,
} from "./doctor/rebuilt-failures.js";
import { readRecordedTraffic } from "./doctor/recorded-failures.js";
import { RequestRunner } from "./doctor/request-runner.js";
import { Search } from "./doctor/search.js";
import { Servers } from "./doctor/servers.js";
import { TemplateLines } from "./doctor/template-line.js";
import { TemplateRequests } from "./doctor/template-requests.js";
import { readUserSetUp, type UserSetUp } from "./doctor/user-set-up.js";

export type { DoctorOptions };

export interface DoctorOutcome extends Diagnosis {
  /** 0 if all works as it is or the baseline lists what does not, 1 if not, and 2 if a part of a recording is lost. */
  exitCode: ExitCode;
}

interface Examined {
  diagnosis: Diagnosis;
  templateDiffs: TemplateDiffs;
  /** No recording was cut off or damaged. */
  isComplete: boolean;
}

async function learnSecretsOf({ location, running }: Program, masker: DiagnosisMasker): Promise<void> {
  await masker.learnCommand([location]);
  await masker.learnCommand(running?.process?.words ?? []);
  await masker.learnCommand(running?.model.reportedCommand ?? []);
  if (running?.key !== undefined) await masker.learnCommand(["--api-key", running.key]);
}

/** An address may stand among the files. */
function sortPositionals(options: DoctorOptions): DoctorOptions {
  const { paths = [], server = [] } = options;
  const addresses = paths.filter(isAddressWord);
  return {
    ...options,
    paths: paths.filter((path) => !addresses.includes(path)),
    server: [...addresses, ...server],
  };
}

async function diagnose(given: DoctorOptions, named: InputFiles, masker: DiagnosisMasker): Promise<Examined> {
  const inputs = { ...named, recordings: [...named.recordings, ...(await offerNewestLog(given))] };
  let user: UserSetUp;
  try {
    user = await abortable(readUserSetUp(given), given.signal);
  } catch (error) {
    return { ...(await diagnoseWithoutServer(error, inputs, given, masker)), templateDiffs: [] };
  }
  return diagnoseOn(user, given, inputs, masker);
}

async function diagnoseOn(
  user: UserSetUp,
  given: DoctorOptions,
  inputs: InputFiles,
  masker: DiagnosisMasker,
): Promise<Examined> {
  const { paths = [], client = [], out: folder = DEFAULT_FIX_FOLDER, signal } = given;
  const { warn = ignore, onTrial = ignore } = given;
  const onStep = (text: string, kind?: "trial"): void => given.onStep?.(masker.maskText(text), kind);
  for (const server of user.servers) await learnSecretsOf(server, masker);
  const { formats, options, installed = [] } = user;
  const levels = loadLevels(options);
  const servers = new Servers(formats, { ...options, onStep });
  try {
    const templateRequests = new TemplateRequests(servers);
    const damaged = new Set<string>();
    const onDamage = (_: string, file: string): void => void damaged.add(file);
    const reading = { formats, levels, warn, signal, masker, onDamage };
    const failures = await readRecordedTraffic(inputs.recordings, reading);
    const told = failures.filter(isOnlyTold).map((failure) => toUntriedCheck(failure, masker));
    const behind = listAgentsBehind(failures, user, installed.length > 0 ? installed : USUAL_CLIENTS);
    const asked = client.length > 0 || options.listen ? client : undefined;
    const named = asked ?? (paths.length > 0 ? behind : undefined);
    const chosen = named ?? (installed.length > 0 ? installed : undefined);
    const candidates = user.installed ? CLIENTS : USUAL_CLIENTS;
    const agents = chosen ?? listTriableAgents(candidates, user);
    const questions = [
      ...(await listAgentQuestions(agents, user, options, templateRequests)).map((question) =>
        askFromOutside(question, servers),
      ),
      ...(await listCaseQuestions(inputs.cases, user, options, templateRequests)),
      ...failures
        .filter((failure) => !isOnlyTold(failure))
        .map((failure) => askAboutFailure(failure, user, templateRequests)),
    ];
    if (questions.length + told.length === 0) refuseEmptyCheck(inputs, paths);

    const runner = new RequestRunner(servers, levels, async (result) => {
      onTrial();
      await masker.learnResult(result);
    });
    const untried = new Set<string>();
    const onUntried = (note: string): void => void untried.add(note);
    const fetchPublished = publishedTemplate(user, warn, onUntried);
    const templateLines = new TemplateLines();
    const remedyContext = { servers: user.servers, templateLines, fetchPublished, onUntried, onStep };
    const fixContext = { options, levels, folder, masker };
    const searches = questions.map((question) => new Search(question, runner, remedyContext));
    const { checks, fix, undecided } = await examineAll(searches, fixContext);
    const decided = searches.filter((search) => !undecided.has(search)).map(({ question }) => question);

    const notes = [
      ...user.notes,
      ...describeLeftOut(chosen ? [] : candidates.filter((known) => !agents.includes(known))),
      ...user.servers.flatMap((server) => server.listPresumptions(user.setUp, runner.listServerArgs(server))),
      ...[...undecided.values()].map(({ message }) => `The doctor ${message}.`),
      ...servers.listNotes(),
      ...untried,
      ...[...damaged].map((file) => `${file} is cut off or damaged, so not all of it was checked.`),
    ];
    const templateDiffs: TemplateDiffs = told.map(() => undefined);
    for (const [at, check] of checks.entries()) {
      const question = decided[at] as Question;
      check.checked_on = masker.maskCheckedOn(await describeCheckedOn(question, user, servers));
      templateDiffs.push(masker.mask(diffFixTemplate(check, question.base.template)));
    }
    const maskedNotes = [...new Set(notes)].map((note) => masker.maskText(note));
    return {
      diagnosis: {
        version: DIAGNOSIS_VERSION,
        checks: [...told, ...checks],
        fix,
        notes: maskedNotes,
      },
      templateDiffs,
      isComplete: damaged.size === 0 && undecided.size === 0,
    };
  } finally {
    await servers.close();
  }
}

const describeLeftOut = (agents: readonly string[]): string[] =>
  agents.length > 0
    ? [
        `Not checked: ${agents.join(", ")}. Their APIs can be tried on this engine only on the running server: conform doctor URL --address-only.`,
      ]
    : [];

/** Misuse and a broken set-up reject with a `ConformError`. */
export async function doctor(given: DoctorOptions = {}): Promise<DoctorOutcome> {
  checkOptions(DOCTOR_OPTIONS, given);
  refuseStrayPort(given);
  const options = sortPositionals(given);
  const { paths = [], command = [], serverArgs = [], out = DEFAULT_FIX_FOLDER, baseline } = options;
  const outputs = outputPaths(options);
  const besides = [out, baseline ?? out, ...outputs].map((path) => resolve(path));
  const inputs = findInputs(paths, (path) => besides.includes(resolve(path)));
  const setUp = setUpFiles({ ...options, serverArgs: [...command, ...serverArgs] });
  const keptBaseline = baseline === undefined || options.updateBaseline ? [] : [baseline];
  checkPaths(outputs, [...inputs.cases, ...inputs.recordings, ...setUp, ...keptBaseline]);
  const masker = new DiagnosisMasker(options.redact ?? true);
  await masker.learnCommand([...command, ...serverArgs, ...(options.server ?? [])]);
  const files = new DoctorOutputs(masker);
  try {
    files.open(options);
    return await withGate(options, async (passGate) => {
      files.removeOlderFiles();
      const examined = await diagnose(options, inputs, masker);
      const { checks, exitCode } = await passGate(examined.diagnosis.checks, examined.isComplete);
      const diagnosis = { ...examined.diagnosis, checks, checked_at: new Date().toISOString() };
      files.write(diagnosis, examined.templateDiffs);
      return { ...diagnosis, exitCode };
    });
  } catch (error) {
    // A server may repeat the key that it refuses.
    if (error instanceof ConformError) error.message = masker.mask(error.message);
    files.giveUp(error instanceof ConformError ? await masker.learnAndMask(error.message) : undefined);
    throw error;
  } finally {
    files.discard();
  }
}
