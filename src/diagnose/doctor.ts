// The `doctor` workflow: checks agents, cases and recordings on a set-up, and searches for a fix for what fails.

import { resolve } from "node:path";
import pLimit from "p-limit";
import { checkOptions } from "../core/check-options.js";
import { CLIENTS } from "../core/clients.js";
import { DIAGNOSIS_VERSION, type Diagnosis } from "../core/diagnosis.js";
import { EXIT, type ExitCode, ignore } from "../core/options.js";
import { sortEngineFlags } from "../engines/parser-flags.js";
import { loadLevels } from "../replay/config.js";
import { checkPaths } from "../replay/output-paths.js";
import { setUpFiles } from "../replay/set-up-files.js";
import { abortable } from "../replay/targets/wrappers.js";
import { renderDoctorPage, type Tested } from "../report/doctor-page.js";
import { OutputFile } from "../report/output-file.js";
import { findInputs, type InputFiles } from "../traffic/input-files.js";
import { ConformError } from "../util/errors.js";
import { stringifyJson } from "../util/json.js";
import { listAgentQuestions, listDefaultAgents } from "./doctor/agent-questions.js";
import { askAboutFailure, listCaseQuestions } from "./doctor/file-questions.js";
import { DEFAULT_FIX_FOLDER } from "./doctor/fix-folder.js";
import { DOCTOR_OPTIONS, type DoctorOptions } from "./doctor/options.js";
import { publishedTemplate } from "./doctor/published-template.js";
import { readRecordedTraffic } from "./doctor/recorded-failures.js";
import { RequestRunner } from "./doctor/request-runner.js";
import { Search } from "./doctor/search.js";
import { Servers } from "./doctor/servers.js";
import { namesParsers } from "./doctor/set-up.js";
import { TemplateRequests } from "./doctor/template-requests.js";
import { readUserSetUp, type UserSetUp } from "./doctor/user-set-up.js";
import { reachVerdict } from "./doctor/verdict.js";

export type { DoctorOptions };

/** Each holds servers of its own while it is examined. */
const SUBJECTS_AT_ONCE = 4;

export interface DoctorOutcome extends Diagnosis {
  /** 0 if all works as it is, and else 1. */
  exitCode: ExitCode;
}

/** A verdict holds only for the parsers that were used, so the user must know of those that they did not name. */
function noteChosenParsers({ servers, args }: UserSetUp, runner: RequestRunner): string[] {
  const [server] = servers;
  if (servers.some(({ kind, model }) => kind === "ollama" && model === undefined))
    return [
      "Ollama was run with its built-in parser for the format. To check your own model's, add --model NAME.",
    ];
  if (!namesParsers(server) || sortEngineFlags(args).tool) return [];
  const chosen = runner.listServerArgs(server);
  return chosen.length > 0 ? [`${server.label} was run with ${chosen.join(", and with ")}.`] : [];
}

async function diagnose(
  options: DoctorOptions,
  servers: Servers,
  inputs: InputFiles,
): Promise<{ diagnosis: Diagnosis; tested: Tested[] }> {
  const { paths = [], client = [], out: folder = DEFAULT_FIX_FOLDER, signal } = options;
  const { warn = ignore, onStep = ignore, onTrial = ignore } = options;
  const { user, formats } = servers;
  const levels = loadLevels(options);
  const templateRequests = new TemplateRequests(servers);
  const failures = await readRecordedTraffic(inputs.recordings, {
    formats,
    levels,
    warn,
    signal,
  });
  const areNamed = client.length > 0 || paths.length > 0;
  const agents = areNamed ? client : listDefaultAgents(user);
  const leftOut = areNamed ? [] : CLIENTS.filter((known) => !agents.includes(known));
  const questions = [
    ...(await listAgentQuestions(agents, user, options, templateRequests)),
    ...(await listCaseQuestions(inputs.cases, user, options, templateRequests)),
    ...failures.map((failure) => askAboutFailure(failure, user, templateRequests)),
  ];
  if (questions.length === 0)
    throw new ConformError(`no case or exchange that can be checked was found in ${paths.join(", ")}`);

  const runner = new RequestRunner(servers, levels, onTrial);
  const remedyContext = { user, fetchPublished: publishedTemplate(user, warn) };
  const fixContext = { user, options, levels, folder };
  const inTurn = pLimit(SUBJECTS_AT_ONCE);
  const searches = questions.map((question) => new Search(question, runner, remedyContext, onStep));
  const checks = await Promise.all(searches.map((search) => inTurn(reachVerdict, search, fixContext)));
  const unchecked = `Not checked: ${leftOut.join(", ")}. Their APIs can be tried on this engine only with --server URL.`;
  const notes = [
    ...user.notes,
    ...(leftOut.length > 0 ? [unchecked] : []),
    ...noteChosenParsers(user, runner),
  ];
  const tested = questions.map(({ base }) => ({ server: base.server.label, template: base.template }));
  return { diagnosis: { version: DIAGNOSIS_VERSION, checks, notes }, tested };
}

/** Misuse and a broken set-up reject with a `ConformError`. */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorOutcome> {
  checkOptions(DOCTOR_OPTIONS, options);
  const { paths = [], command = [], serverArgs = [], out = DEFAULT_FIX_FOLDER, json, html, signal } = options;
  const outputs = [json, html].filter((path) => path !== undefined);
  const written = [out, ...outputs].map((path) => resolve(path));
  const inputs = findInputs(paths, (path) => written.includes(resolve(path)));
  const setUp = setUpFiles({ ...options, serverArgs: [...command, ...serverArgs] });
  checkPaths(outputs, [...inputs.cases, ...inputs.recordings, ...setUp]);
  const servers = new Servers(await abortable(readUserSetUp(options), signal), options);
  const file = json === undefined ? undefined : new OutputFile(json);
  let page: OutputFile | undefined;
  try {
    page = html === undefined ? undefined : new OutputFile(html);
    const { diagnosis, tested } = await diagnose(options, servers, inputs);
    file?.write(`${stringifyJson(diagnosis, 2)}\n`);
    file?.finish();
    page?.write(renderDoctorPage(diagnosis, tested));
    page?.finish();
    const allWorks = diagnosis.checks.every(({ verdict }) => verdict === "works");
    return { ...diagnosis, exitCode: allWorks ? EXIT.conforms : EXIT.differs };
  } finally {
    file?.discard();
    page?.discard();
    await servers.close();
  }
}
