// The `export` workflow: writes a failure as evidence for the maintainers of an engine.

import { dirname, join } from "node:path";
import type { Case } from "../cases/schema.js";
import { checkOptions } from "../core/check-options.js";
import { choice, type Given, named, withDefault } from "../core/option-kinds.js";
import { ignore, redactOption } from "../core/options.js";
import type { Finding, Result } from "../core/result.js";
import { DEFAULT_ENGINE, REPLAY_ENGINES } from "../engines/registry.js";
import { checkPaths, isSameFile, refuseInputs } from "../replay/output-paths.js";
import { type Run, runOn, withOpen } from "../replay/runner.js";
import { writeWhole } from "../report/output-file.js";
import { ConformError } from "../util/errors.js";
import { collectEvidence, curlFile, evidenceFiles, FILES, type Files, modeShowing } from "./export/bundle.js";
import { checkFolder, replacedPaths, writeFolder } from "./export/folder.js";
import { FAILURE_OPTIONS, type FailureContext, withFailure } from "./failure/context.js";
import { toSubject } from "./failure/failing-case.js";
import { describeOutcome, mainFinding } from "./failure/main-finding.js";
import { asItRan, caseText, ownTemplate } from "./failure/save.js";
import { secondOpinion } from "./failure/second-opinion.js";
import { SecretScreen } from "./secret-screen.js";

export const EXPORT_OPTIONS = {
  ...FAILURE_OPTIONS,
  as: withDefault(
    "bundle",
    choice(
      ["bundle", "cpp", "curl"],
      "bundle: a folder with all of it. cpp: a test for tests/test-chat.cpp. curl: a script",
    ),
  ),
  out: named("a path", "Where to write it. Default: export/NAME for a bundle, else the standard output"),
  redact: redactOption,
};

export type ExportOptions = Given<typeof EXPORT_OPTIONS>;

export interface ExportOutcome {
  /** The folder or the file that was written. */
  out?: string;
  /** The names of the files in a bundle. */
  files: string[];
  /** The C++ test or the script, if that was asked for. */
  text?: string;
  /** The fault that a bundle shows, and the label of the target that showed it. */
  shown?: { target: string; finding: Finding };
  /** What the script of a bundle takes, such as `BIN`. Absent if the bundle has no script. */
  runWith?: string;
  /** Why a bundle has no C++ test. */
  noCppTest?: string;
  /** The case has raw output, so that a run on `llamaServer` can give a tiny model that says it. */
  hasOutput: boolean;
}

const describeVerdict = ({ status, findings }: Result): string =>
  [status, ...new Set(findings.map(({ rule, severity }) => `${rule} (${severity})`))].join(", ");

/** Evidence that no longer shows its fault is of no use. */
const changedVerdict = (name: string, how: string): ConformError =>
  new ConformError(
    `masking its secrets would change the verdict on ${name}, so it was not written: ${how}\nReplace them by hand, or keep them with --no-redact`,
  );

/** The run on the last target that shows the fault, or else on the last that can run the case. */
async function runToShow(
  { failingCase, targets, judge }: FailureContext,
  data: Case,
  { finding: words, warn = ignore }: ExportOptions,
): Promise<Run | undefined> {
  const runs: Run[] = [];
  for (const target of targets.toReversed()) {
    const run = await runOn(target, toSubject(failingCase, data), judge);
    if (mainFinding(run.result, words) || (words === undefined && run.result.status === "blocked"))
      return run;
    runs.push(run);
  }
  const ran = runs.find(({ observed }) => observed);
  const outcomes = runs.map(({ result }) => `${result.target}: ${describeOutcome(result)}`).join("\n");
  if (!ran && runs.some(({ result }) => result.status === "error")) throw new ConformError(outcomes);
  if (runs.length > 0)
    warn(
      `${failingCase.name} shows ${words === undefined ? "no failure" : `no "${words}"`} here:\n${outcomes}`,
    );
  return ran;
}

async function collectFiles(
  context: FailureContext,
  secrets: SecretScreen,
  options: ExportOptions,
): Promise<{ files: Files; shown?: ExportOutcome["shown"]; lackOfCpp?: string; runWith?: string }> {
  const { failingCase, judge } = context;
  const { data: screened, change } = await secrets.screenCase(failingCase.data, failingCase.name);
  if (change !== undefined) throw changedVerdict(failingCase.name, change);
  const run = await runToShow(context, screened, options);
  if (run?.observed?.author === "script" && screened !== failingCase.data) {
    const { result } = await runOn(run.target, toSubject(failingCase), judge);
    if (describeVerdict(result) !== describeVerdict(run.result))
      throw changedVerdict(
        failingCase.name,
        `${describeVerdict(result)} would become ${describeVerdict(run.result)}`,
      );
  }
  const judged = run?.result ?? failingCase.recorded;
  const result = judged && (await secrets.screenResult(judged));
  const finding = result && mainFinding(result, options.finding);
  const mode = modeShowing(result, finding);

  const own = ownTemplate(failingCase, run);
  const data = secrets.hideCase(asItRan(screened, own, run));
  const subject = toSubject(failingCase, data);
  const opinion = secondOpinion(subject, judge.formats, own?.text ?? run?.observed?.template);
  const files = evidenceFiles(subject, result && collectEvidence(result));
  files.set(FILES.case, caseText(data, FILES.case));
  if (own) files.set(own.name, own.text);
  files.set(FILES.curl, curlFile(subject, mode, options.model));
  // A test for one engine is no evidence of another's fault.
  const replayed =
    run?.observed?.author === "script" && options.as !== "cpp" ? run.observed.engine.id : undefined;
  const engine = REPLAY_ENGINES.find(({ traits }) => traits.id === replayed) ?? DEFAULT_ENGINE;
  const writer = await engine.loadTestWriter?.();
  const lackOfCpp = writer?.lackOfCppTest(subject, opinion);
  if (writer && lackOfCpp === undefined) files.set(FILES.cpp, writer.cppTest(subject, opinion));
  if (run?.observed && run.target.reproFiles)
    for (const [name, content] of await run.target.reproFiles(
      toSubject(failingCase, screened),
      mode,
      finding,
    ))
      files.set(name, typeof content === "string" ? await secrets.screen(content, name) : content);
  const runWith = files.has(FILES.run) ? engine.replay?.placeholder : undefined;
  return { files, shown: finding && { target: result.target, finding }, lackOfCpp, runWith };
}

function checkBundlePath(folder: string, { failingCase }: FailureContext, given: string): void {
  if ([given, failingCase.file].some((file) => isSameFile(dirname(file), folder)))
    throw new ConformError(`${folder} holds the input. Write the export elsewhere`);
  checkFolder(folder);
}

async function exportBundle(context: FailureContext, secrets: SecretScreen, options: ExportOptions) {
  const out = options.out ?? join("export", context.failingCase.name);
  checkBundlePath(out, context, options.file);
  const { files, shown, lackOfCpp, runWith } = await withOpen(context.targets, () =>
    collectFiles(context, secrets, options),
  );
  refuseInputs(replacedPaths(out, files), context.inputs);
  writeFolder(out, files);
  return { out, files: [...files.keys()].sort(), shown, runWith, noCppTest: lackOfCpp };
}

async function exportOneFile(context: FailureContext, secrets: SecretScreen, options: ExportOptions) {
  const { out } = options;
  if (out !== undefined) checkPaths([out], context.inputs);
  const { files, lackOfCpp } = await withOpen(context.targets, () => collectFiles(context, secrets, options));
  const text = files.get(options.as === "cpp" ? FILES.cpp : FILES.curl)?.toString();
  if (text === undefined)
    throw new ConformError(`${context.failingCase.name} gives no C++ test: ${lackOfCpp}`);
  if (out !== undefined) writeWhole(out, text);
  return { out, files: [], text };
}

/** Likely secrets in what was written are reported to `warn`. */
export async function exportFailure(options: ExportOptions): Promise<ExportOutcome> {
  const { as, redact = true, warn = ignore } = checkOptions(EXPORT_OPTIONS, options);
  return withFailure(options, async (context) => {
    const secrets = new SecretScreen(redact, context.judge.formats);
    const written = await (as === "bundle" ? exportBundle : exportOneFile)(context, secrets, options);
    secrets.report(warn);
    return { ...written, hasOutput: context.failingCase.data.output !== undefined };
  });
}
