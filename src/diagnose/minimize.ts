// The `minimize` workflow: shrinks a failure to the least that still shows it, and writes that as a case.

import { existsSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Case } from "../cases/schema.js";
import { checkOptions } from "../core/check-options.js";
import { callback, type Given, named } from "../core/option-kinds.js";
import { ignore, redactOption } from "../core/options.js";
import { type Finding, fingerprintOf } from "../core/result.js";
import { checkPaths, isSameFile, MINIMIZED_TAG } from "../replay/output-paths.js";
import { runOn, withOpen } from "../replay/runner.js";
import { listEngineFlags } from "../replay/targets/named.js";
import { writeWhole } from "../report/output-file.js";
import { readTemplateFile } from "../templates/files.js";
import { ConformError } from "../util/errors.js";
import { FAILURE_OPTIONS, type FailureContext, withFailure } from "./failure/context.js";
import { toSubject } from "./failure/failing-case.js";
import { asItRan, caseText, ownTemplate, type TemplateFile } from "./failure/save.js";
import { type SeenFailure, shrinkCase } from "./minimize/shrink-case.js";
import { findStart } from "./minimize/start.js";
import { SecretScreen } from "./secret-screen.js";

export const MINIMIZE_OPTIONS = {
  ...FAILURE_OPTIONS,
  out: named("a path", "Where to write the small case. Default: NAME.min.yaml"),
  redact: redactOption,
  onStart: callback<[start: MinimizeOutcome]>(
    "Is called once the fault is found, and the case is first written",
  ),
  onRun: callback<[part: string, runs: number]>(
    "Gets the part that is being shrunk, before each run of a smaller case",
  ),
  onPartDone: callback<[part: string, smallest: Case]>(
    "Gets each part that is done, and the smallest case so far",
  ),
};

export type MinimizeOptions = Given<typeof MINIMIZE_OPTIONS>;

export interface MinimizeOutcome {
  /** The file that was written. */
  out: string;
  case: Case;
  /** The fault that was kept. */
  finding: Finding;
  /** The label of the target that shows it. */
  target: string;
  /** That target is a live model. */
  live: boolean;
  /** The labels of the targets that pass the case, before and after. */
  passingTargets: string[];
  /** How many smaller cases were run. */
  runs: number;
}

function saveTemplate({ name, text: template }: TemplateFile, out: string): void {
  const path = join(dirname(out), name);
  if (!existsSync(path)) writeWhole(path, template);
  else if (readTemplateFile(path) !== template)
    throw new ConformError(`${path} is another template than the case's. Give --out another folder`);
}

function checkOut(out: string, given: string, { failingCase, inputs }: FailureContext): void {
  if (![".yaml", ".yml", ".json"].includes(extname(out).toLowerCase()))
    throw new ConformError(`--out takes the name of a case, which ends in .yaml or .json, not "${out}"`);
  if ([given, failingCase.file].some((input) => isSameFile(input, out)))
    throw new ConformError(`${out} is the input. Write the small case elsewhere`);
  checkPaths([out], inputs, "a minimized case");
}

const lostByMasking = (name: string): ConformError =>
  new ConformError(
    `with its secrets masked, ${name} did not show its fault, so it was not shrunk. Replace them by hand, or keep them with --no-redact`,
  );

/** The same fault on the masked case, if that still shows it. */
async function seeMasked(
  seen: SeenFailure,
  secrets: SecretScreen,
  { failingCase, judge }: FailureContext,
): Promise<SeenFailure | undefined> {
  const data = secrets.hideCase(seen.data);
  if (data === seen.data) return seen;
  const run = await runOn(seen.run.target, toSubject(failingCase, data), judge);
  const finding = run.result.findings.find((each) => fingerprintOf(each) === fingerprintOf(seen.finding));
  return finding && { data, run, finding };
}

async function shrinkInto(
  out: string,
  context: FailureContext,
  options: MinimizeOptions,
): Promise<MinimizeOutcome> {
  const { failingCase, targets, judge } = context;
  const { redact = true, warn = ignore } = options;
  const secrets = new SecretScreen(redact, judge.formats);
  // The whole case is searched, since shrinking takes away the words that show a text to be a secret.
  await secrets.screenCase(failingCase.data, failingCase.name);
  const original = await findStart(failingCase, targets, judge, options.finding).catch((error) => {
    if (error instanceof ConformError) error.message = secrets.hide(error.message);
    throw error;
  });
  await secrets.screenResult(original.run.result);
  // A shrunk secret may be too short to be recognised, so it is the masked case that is shrunk, if that fails too.
  const masked = await seeMasked(original, secrets, context);
  if (!masked) throw lostByMasking(failingCase.name);
  const start = { ...original, ...masked };
  const template = ownTemplate(failingCase, start.run);
  if (template) saveTemplate(template, out);
  const tags = [...new Set([...(start.data.tags ?? []), MINIMIZED_TAG])];
  let smallest: SeenFailure = start;
  let runs = 0;

  function save(failure: SeenFailure): void {
    // The id would clash with the original's, and the title and the live answer went with the full request.
    const dropped = { id: undefined, title: undefined, live: undefined };
    writeWhole(out, caseText({ ...asItRan(failure.data, template, failure.run), ...dropped, tags }, out));
    smallest = failure;
  }
  const toOutcome = ({ data, finding, run }: SeenFailure): MinimizeOutcome => ({
    out,
    case: data,
    finding: secrets.hideFinding(finding),
    target: run.target.label,
    live: run.observed?.author === "model",
    passingTargets: start.passingTargets.map(({ label }) => label),
    runs,
  });

  save(start);
  options.onStart?.(toOutcome(start));
  const best = await shrinkCase(failingCase, start, judge, {
    onRun(part) {
      runs++;
      options.onRun?.(part, runs);
    },
    onSmaller: save,
    onPartDone: (part) => options.onPartDone?.(part, smallest.data),
  });
  secrets.report(warn);
  return toOutcome(best);
}

/** Rejects with a `ConformError` if no target shows a fault. */
export async function minimize(options: MinimizeOptions): Promise<MinimizeOutcome> {
  checkOptions(MINIMIZE_OPTIONS, options);
  return withFailure(options, (context) => {
    if (context.targets.length === 0)
      throw new ConformError(
        `minimize needs something to fail on: --server URL, --parser MODULE, or a program after ${listEngineFlags()}`,
      );
    const out = options.out ?? `${context.failingCase.name}.min.yaml`;
    checkOut(out, options.file, context);
    return withOpen(context.targets, () => shrinkInto(out, context, options));
  });
}
