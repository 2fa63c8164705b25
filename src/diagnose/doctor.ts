// The `doctor` workflow: checks agents, cases and recordings on a set-up, and searches for a fix for what fails.

import { resolve } from "node:path";
import pLimit from "p-limit";
import { checkOptions } from "../core/check-options.js";
import { CLIENTS } from "../core/clients.js";
import { DIAGNOSIS_VERSION, type Diagnosis } from "../core/diagnosis.js";
import { EXIT, type ExitCode, ignore } from "../core/options.js";
import type { Program } from "../engines/program.js";
import { loadLevels } from "../replay/config.js";
import { checkPaths } from "../replay/output-paths.js";
import { setUpFiles } from "../replay/set-up-files.js";
import { abortable } from "../replay/targets/wrappers.js";
import { renderDoctorPage, toPageCheck } from "../report/doctor-page.js";
import { type OutputFile, openReport } from "../report/output-file.js";
import type { PageCheck } from "../report/page/about.js";
import { findInputs, type InputFiles } from "../traffic/input-files.js";
import { ConformError } from "../util/errors.js";
import { stringifyJson } from "../util/json.js";
import { listAgentQuestions, listDefaultAgents } from "./doctor/agent-questions.js";
import { askAboutFailure, listCaseQuestions } from "./doctor/file-questions.js";
import { isAddressWord } from "./doctor/finding/address.js";
import { DEFAULT_FIX_FOLDER } from "./doctor/fix-folder.js";
import { refuseStrayPort } from "./doctor/listen/options.js";
import { DiagnosisMasker } from "./doctor/masking.js";
import { DOCTOR_OPTIONS, type DoctorOptions } from "./doctor/options.js";
import { askFromOutside } from "./doctor/outside.js";
import { publishedTemplate } from "./doctor/published-template.js";
import type { Question } from "./doctor/question.js";
import { readRecordedTraffic } from "./doctor/recorded-failures.js";
import { RequestRunner } from "./doctor/request-runner.js";
import { Search } from "./doctor/search.js";
import { Servers } from "./doctor/servers.js";
import { TemplateRequests } from "./doctor/template-requests.js";
import { readUserSetUp } from "./doctor/user-set-up.js";
import { reachVerdict } from "./doctor/verdict.js";

export type { DoctorOptions };

/** Each holds servers of its own while it is examined. */
const SUBJECTS_AT_ONCE = 4;

export interface DoctorOutcome extends Diagnosis {
  /** 0 if all works as it is, 1 if not, and 2 if a part of a recording is lost. */
  exitCode: ExitCode;
}

interface Examined {
  diagnosis: Diagnosis;
  pageChecks: PageCheck[];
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

async function diagnose(
  given: DoctorOptions,
  inputs: InputFiles,
  masker: DiagnosisMasker,
): Promise<Examined> {
  const { paths = [], client = [], out: folder = DEFAULT_FIX_FOLDER, signal } = given;
  const { warn = ignore, onTrial = ignore } = given;
  const onStep = (text: string): void => given.onStep?.(masker.maskText(text));
  const user = await abortable(readUserSetUp(given), signal);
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
    const named = client.length > 0 || paths.length > 0 || options.listen ? client : undefined;
    const chosen = named ?? (installed.length > 0 ? installed : undefined);
    const agents = chosen ?? listDefaultAgents(user);
    const questions = [
      ...(await listAgentQuestions(agents, user, options, templateRequests)).map((question) =>
        askFromOutside(question, servers),
      ),
      ...(await listCaseQuestions(inputs.cases, user, options, templateRequests)),
      ...failures.map((failure) => askAboutFailure(failure, user, templateRequests)),
    ];
    if (questions.length === 0)
      throw new ConformError(`no case or exchange that can be checked was found in ${paths.join(", ")}`);

    const runner = new RequestRunner(servers, levels, async (result) => {
      onTrial();
      await masker.learnResult(result);
    });
    const untried = new Set<string>();
    const onUntried = (note: string): void => void untried.add(note);
    const fetchPublished = publishedTemplate(user, warn, onUntried);
    const remedyContext = { servers: user.servers, fetchPublished, onUntried };
    const fixContext = { options, levels, folder, masker };
    const inTurn = pLimit(SUBJECTS_AT_ONCE);
    const searches = questions.map((question) => new Search(question, runner, remedyContext, onStep));
    const verdicts = await Promise.all(searches.map((search) => inTurn(reachVerdict, search, fixContext)));

    const checks = verdicts.map((check) => masker.maskCheck(check));
    const notes = [
      ...user.notes,
      ...describeLeftOut(chosen ? [] : CLIENTS.filter((known) => !agents.includes(known))),
      ...user.servers.flatMap((server) => server.listPresumptions(user.setUp, runner.listServerArgs(server))),
      ...servers.listNotes(),
      ...untried,
      ...[...damaged].map((file) => `${file} is cut off or damaged, so not all of it was checked.`),
    ];
    const pageChecks = checks.map((check, at) => {
      const { server, template } = (questions[at] as Question).base;
      const shown = toPageCheck(check, { server: masker.maskText(server.label), template });
      return { ...shown, templateDiff: masker.mask(shown.templateDiff) };
    });
    const maskedNotes = [...new Set(notes)].map((note) => masker.maskText(note));
    return {
      diagnosis: { version: DIAGNOSIS_VERSION, checks, notes: maskedNotes },
      pageChecks,
      isComplete: damaged.size === 0,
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
  const { paths = [], command = [], serverArgs = [], out = DEFAULT_FIX_FOLDER, json, html } = options;
  const outputs = [json, html].filter((path) => path !== undefined);
  const written = [out, ...outputs].map((path) => resolve(path));
  const inputs = findInputs(paths, (path) => written.includes(resolve(path)));
  const setUp = setUpFiles({ ...options, serverArgs: [...command, ...serverArgs] });
  checkPaths(outputs, [...inputs.cases, ...inputs.recordings, ...setUp]);
  const masker = new DiagnosisMasker(options.redact ?? true);
  await masker.learnCommand([...command, ...serverArgs]);
  let file: OutputFile | undefined;
  let page: OutputFile | undefined;
  try {
    file = json === undefined ? undefined : openReport(json);
    page = html === undefined ? undefined : openReport(html);
    const { diagnosis, pageChecks, isComplete } = await diagnose(options, inputs, masker);
    file?.write(`${stringifyJson(masker.forSharing(diagnosis), 2)}\n`);
    file?.finish();
    page?.write(renderDoctorPage(masker.forSharing({ checks: pageChecks, notes: diagnosis.notes })));
    page?.finish();
    const allWorks = diagnosis.checks.every(({ verdict }) => verdict === "works");
    if (!allWorks) return { ...diagnosis, exitCode: EXIT.differs };
    return { ...diagnosis, exitCode: isComplete ? EXIT.conforms : EXIT.couldNotRun };
  } catch (error) {
    // A server may repeat the key that it refuses.
    if (error instanceof ConformError) error.message = masker.mask(error.message);
    throw error;
  } finally {
    file?.discard();
    page?.discard();
  }
}
