// The `doctor` workflow: checks agents, cases and recordings on a set-up, and searches for a fix for what fails.

import { resolve } from "node:path";
import { Judge } from "../assert/judge.js";
import { checkOptions } from "../core/check-options.js";
import { CLIENTS } from "../core/clients.js";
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
import { chooseAgents } from "./doctor/agent-choice.js";
import { listAgentQuestions } from "./doctor/agent-questions.js";
import { describeCheckedOn } from "./doctor/checked-on.js";
import { withGate } from "./doctor/ci-gate.js";
import { type Answers, examineAll } from "./doctor/cure.js";
import { askAboutFailure, listCaseQuestions } from "./doctor/file-questions.js";
import { isAddressWord } from "./doctor/finding/address.js";
import type { FixContext } from "./doctor/fix.js";
import { DEFAULT_FIX_FOLDER } from "./doctor/fix-folder.js";
import { offerNewestLog } from "./doctor/log-offer.js";
import { DiagnosisMasker } from "./doctor/masking.js";
import { DOCTOR_OPTIONS, type DoctorOptions } from "./doctor/options.js";
import { DoctorOutputs } from "./doctor/outputs.js";
import { askFromOutside } from "./doctor/outside.js";
import { conformCommand } from "./doctor/own-program.js";
import { publishedTemplate } from "./doctor/published-template.js";
import type { Question } from "./doctor/question.js";
import {
  diagnoseWithoutServer,
  isOnlyTold,
  refuseEmptyCheck,
  toUntriedCheck,
} from "./doctor/rebuilt-failures.js";
import { type RecordedFailure, readRecordedTraffic } from "./doctor/recorded-failures.js";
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

/** It is easily taken for the server's port, and another server would then be checked. */
function refuseStrayPort({ listen, port }: DoctorOptions): void {
  if (port !== undefined && !listen)
    throw new ConformError(
      `--port is for --listen. To check the server on that port, run: ${conformCommand("doctor", `http://127.0.0.1:${port}`)}`,
    );
}

/** An address may stand among the files, and an agent's name may have capitals. */
function tidyOptions(options: DoctorOptions): DoctorOptions {
  const { paths = [], server = [], client } = options;
  const addresses = paths.filter(isAddressWord);
  return {
    ...options,
    paths: paths.filter((path) => !addresses.includes(path)),
    server: [...addresses, ...server],
    client: client?.map((name) => CLIENTS.find((known) => known === name.toLowerCase()) ?? name),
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
  return diagnoseOn(user, inputs, masker);
}

async function listQuestions(
  subjects: { agents: readonly string[]; cases: readonly string[]; failures: RecordedFailure[] },
  user: UserSetUp,
  servers: Servers,
): Promise<Question[]> {
  const templateRequests = new TemplateRequests(servers);
  const ofAgents = await listAgentQuestions(subjects.agents, user, templateRequests);
  return [
    ...ofAgents.map((question) => askFromOutside(question, servers)),
    ...(await listCaseQuestions(subjects.cases, user, templateRequests)),
    ...subjects.failures.map((failure) => askAboutFailure(failure, user, templateRequests)),
  ];
}

/** The notes say what the search has presumed or left undone. */
async function answer(
  questions: Question[],
  user: UserSetUp,
  servers: Servers,
  fixContext: FixContext,
): Promise<Answers & { notes: string[] }> {
  const { onTrial = ignore, onStep = ignore } = servers.options;
  const runner = new RequestRunner(servers, fixContext.levels, async (result) => {
    onTrial();
    await fixContext.masker.learnResult(result);
  });
  const untried = new Set<string>();
  const onUntried = (note: string): void => void untried.add(note);
  const fetchPublished = publishedTemplate(user, onUntried);
  const templateLines = new TemplateLines();
  const remedyContext = { servers: user.servers, templateLines, fetchPublished, onUntried, onStep };
  const searches = questions.map((question) => new Search(question, runner, remedyContext));
  const answers = await examineAll(searches, fixContext);
  const notes = [
    ...user.servers.flatMap((server) => server.listPresumptions(user.setUp, runner.listServerArgs(server))),
    ...answers.undecided.map(({ message }) => `The doctor ${message}.`),
    ...servers.listNotes(),
    ...untried,
  ];
  return { ...answers, notes };
}

async function diagnoseOn(user: UserSetUp, inputs: InputFiles, masker: DiagnosisMasker): Promise<Examined> {
  const { formats, options } = user;
  const { paths = [], out: folder = DEFAULT_FIX_FOLDER } = options;
  for (const server of user.servers) await learnSecretsOf(server, masker);
  const levels = loadLevels(options);
  const judge = new Judge(formats, levels);
  const { failures, damaged } = await readRecordedTraffic(inputs.recordings, judge, masker, options);
  const { agents, note: leftOut } = chooseAgents(user, failures);
  const checks = failures.filter(isOnlyTold).map((failure) => toUntriedCheck(failure, masker));
  const subjects = { agents, cases: inputs.cases, failures: failures.filter((each) => !isOnlyTold(each)) };

  const onStep = (text: string, kind?: "trial"): void => options.onStep?.(masker.maskText(text), kind);
  const servers = new Servers(formats, { ...options, onStep });
  try {
    const questions = await listQuestions(subjects, user, servers);
    if (questions.length + checks.length === 0) refuseEmptyCheck(inputs, paths);
    const answers = await answer(questions, user, servers, { options, levels, folder, masker });

    const templateDiffs: TemplateDiffs = checks.map(() => undefined);
    for (const { question, check } of answers.decided) {
      const checked_on = masker.maskCheckedOn(await describeCheckedOn(question, user, servers));
      checks.push({ ...check, checked_on });
      templateDiffs.push(masker.mask(diffFixTemplate(check, question.base.template)));
    }
    const allNotes = new Set([
      ...user.notes,
      ...(leftOut ? [leftOut] : []),
      ...answers.notes,
      ...damaged.map((file) => `${file} is cut off or damaged, so not all of it was checked.`),
    ]);
    const notes = [...allNotes].map((note) => masker.maskText(note));
    return {
      diagnosis: { version: DIAGNOSIS_VERSION, checks, fix: answers.fix, notes },
      templateDiffs,
      isComplete: damaged.length + answers.undecided.length === 0,
    };
  } finally {
    await servers.close();
  }
}

/** Misuse and a broken set-up reject with a `ConformError`. */
export async function doctor(given: DoctorOptions = {}): Promise<DoctorOutcome> {
  checkOptions(DOCTOR_OPTIONS, given);
  refuseStrayPort(given);
  const options = tidyOptions(given);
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
