// The `doctor` workflow: checks agents, cases and recordings on a set-up, and searches for a fix for what fails.
import { resolve } from "node:path";
import pLimit from "p-limit";
import { CLIENTS } from "../core/clients.js";
import { DIAGNOSIS_VERSION, type Diagnosis } from "../core/diagnosis.js";
import { checkOptions, EXIT, type ExitCode, ignore } from "../core/options.js";
import { loadLevels } from "../replay/config.js";
import { checkPaths } from "../replay/output-paths.js";
import { setUpFiles } from "../replay/set-up-files.js";
import { sortEngineFlags } from "../replay/targets/engine-flags.js";
import { abortable } from "../replay/targets/wrappers.js";
import { OutputFile } from "../report/output-file.js";
import { findInputs, type InputFiles } from "../traffic/input-files.js";
import { ConformError } from "../util/errors.js";
import { stringifyJson } from "../util/json.js";
import { listAgentInquiries, listDefaultAgents } from "./doctor/agent-inquiries.js";
import { examine } from "./doctor/examine.js";
import { inquireIntoFailure, listCaseInquiries } from "./doctor/file-inquiries.js";
import { DEFAULT_FIX_FOLDER } from "./doctor/fix-folder.js";
import type { DoctorOptions } from "./doctor/options.js";
import { publishedTemplate } from "./doctor/published-template.js";
import { readRecordedTraffic } from "./doctor/recorded-failures.js";
import { Search } from "./doctor/search.js";
import { Servers } from "./doctor/servers.js";
import { namesParsers } from "./doctor/set-up.js";
import { TemplateProbes } from "./doctor/template-probes.js";
import { Trials } from "./doctor/trials.js";
import { readUserSetUp, type UserSetUp } from "./doctor/user-set-up.js";

export type { DoctorOptions };

/** Each holds servers of its own while it is examined. */
const SUBJECTS_AT_ONCE = 4;

export interface DoctorOutcome extends Diagnosis {
  /** 0 if all works as it is, and else 1. */
  exitCode: ExitCode;
}

/** A verdict holds only for the parsers that were used, so the user must know of those that they did not name. */
function noteChosenParsers({ servers, args }: UserSetUp, trials: Trials): string[] {
  const [server] = servers;
  if (servers.some(({ kind, model }) => kind === "ollama" && model === undefined))
    return [
      "Ollama was run with its built-in parser for the format. To check your own model's, add --model NAME.",
    ];
  if (!namesParsers(server) || sortEngineFlags(args).tool) return [];
  const chosen = trials.listServerArgs(server);
  return chosen.length > 0 ? [`${server.label} was run with ${chosen.join(", and with ")}.`] : [];
}

async function diagnose(options: DoctorOptions, servers: Servers, inputs: InputFiles): Promise<Diagnosis> {
  const { paths = [], client = [], out: folder = DEFAULT_FIX_FOLDER, signal } = options;
  const { warn = ignore, onStep = ignore, onTrial = ignore } = options;
  const { user, formats } = servers;
  const levels = loadLevels(options);
  const templateProbes = new TemplateProbes(servers);
  const failures = await readRecordedTraffic(inputs.recordings, {
    formats,
    levels,
    warn,
    signal,
  });
  const areNamed = client.length > 0 || paths.length > 0;
  const agents = areNamed ? client : listDefaultAgents(user);
  const leftOut = areNamed ? [] : CLIENTS.filter((known) => !agents.includes(known));
  const inquiries = [
    ...(await listAgentInquiries(agents, user, options, templateProbes)),
    ...(await listCaseInquiries(inputs.cases, user, options, templateProbes)),
    ...failures.map((failure) => inquireIntoFailure(failure, user, templateProbes)),
  ];
  if (inquiries.length === 0)
    throw new ConformError(`no case or exchange that can be checked was found in ${paths.join(", ")}`);

  const trials = new Trials(servers, levels, onTrial);
  const remedyContext = { user, fetchPublished: publishedTemplate(user, warn) };
  const fixContext = { user, options, levels, folder };
  const inTurn = pLimit(SUBJECTS_AT_ONCE);
  const searches = inquiries.map((inquiry) => new Search(inquiry, trials, remedyContext, onStep));
  const checks = await Promise.all(searches.map((search) => inTurn(examine, search, fixContext)));
  const unchecked = `Not checked: ${leftOut.join(", ")}. Their APIs can be tried on this engine only with --server URL.`;
  const notes = [
    ...user.notes,
    ...(leftOut.length > 0 ? [unchecked] : []),
    ...noteChosenParsers(user, trials),
  ];
  return { version: DIAGNOSIS_VERSION, checks, notes };
}

/** Misuse and a broken set-up reject with a `ConformError`. */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorOutcome> {
  checkOptions(options);
  const { paths = [], command = [], serverArgs = [], out = DEFAULT_FIX_FOLDER, json, signal } = options;
  const written = [out, json].flatMap((path) => (path === undefined ? [] : resolve(path)));
  const inputs = findInputs(paths, (path) => written.includes(resolve(path)));
  const setUp = setUpFiles({ ...options, serverArgs: [...command, ...serverArgs] });
  checkPaths(json === undefined ? [] : [json], [...inputs.cases, ...inputs.recordings, ...setUp]);
  const servers = new Servers(await abortable(readUserSetUp(options), signal), options);
  const file = json === undefined ? undefined : new OutputFile(json);
  try {
    const diagnosis = await diagnose(options, servers, inputs);
    file?.write(`${stringifyJson(diagnosis, 2)}\n`);
    file?.finish();
    const allWorks = diagnosis.checks.every(({ verdict }) => verdict === "works");
    return { ...diagnosis, exitCode: allWorks ? EXIT.conforms : EXIT.differs };
  } finally {
    file?.discard();
    await servers.close();
  }
}
