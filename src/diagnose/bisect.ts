// The `bisect` workflow: finds the first of some builds that shows a failure.

import { unjudged } from "../assert/judge.js";
import { checkOptions } from "../core/check-options.js";
import { callback, type Given, toggle } from "../core/option-kinds.js";
import { redactOption } from "../core/options.js";
import type { Finding, Result } from "../core/result.js";
import { runOn, withOpen } from "../replay/runner.js";
import { listEngineFlags, namedEngines } from "../replay/targets/named.js";
import { ConformError } from "../util/errors.js";
import { findFirstBad, type Mark } from "./bisect-search.js";
import { FAILURE_OPTIONS, type FailureContext, withFailure } from "./failure/context.js";
import { toSubject } from "./failure/failing-case.js";
import { SecretScreen } from "./secret-screen.js";

export interface TestedBuild {
  label: string;
  mark: Mark;
  result: Result;
  /** The fault, on a bad build. */
  finding?: Finding;
}

/** The targets are the builds, the oldest first. */
export const BISECT_OPTIONS = {
  ...FAILURE_OPTIONS,
  all: toggle("Run every build, for a fault that comes and goes"),
  redact: redactOption,
  onStart: callback<[labels: string[]]>("Gets the labels of the builds"),
  onBuild: callback<[build: TestedBuild]>("Gets each build as soon as it has run"),
};

export type BisectOptions = Given<typeof BISECT_OPTIONS>;

export interface BisectOutcome {
  /** The label of the first build that shows the fault. */
  firstBad: string;
  /** The label of the last build before it that was seen to pass. */
  lastGood?: string;
  /** In the order given. A build that did not have to run has only its label. */
  builds: (Pick<TestedBuild, "label"> & Partial<TestedBuild>)[];
}

/** A build that does not start is a result too, since the others may still tell. */
async function runBuild({ failingCase, targets, judge }: FailureContext, index: number): Promise<Result> {
  const target = targets[index];
  if (!target) throw new RangeError(`there is no build ${index}`);
  const subject = toSubject(failingCase);
  try {
    return (await withOpen([target], () => runOn(target, subject, judge))).result;
  } catch (error) {
    if (!(error instanceof ConformError)) throw error;
    return unjudged(subject, target.label, "error", error.message);
  }
}

/** Rejects with a `ConformError` if no build shows the fault. */
export async function bisect(options: BisectOptions): Promise<BisectOutcome> {
  checkOptions(BISECT_OPTIONS, options);
  return withFailure(options, async (context) => {
    const { failingCase, targets } = context;
    if (targets.length < 2)
      throw new ConformError(
        `bisect needs two builds or more, the oldest first: LABEL=BIN for each, after ${listEngineFlags()}`,
      );
    if (namedEngines(options).length > 1)
      throw new ConformError("bisect takes versions of one engine. To compare engines, use conform run");
    const builds: BisectOutcome["builds"] = targets.map(({ label }) => ({ label }));
    options.onStart?.(targets.map(({ label }) => label));
    const secrets = new SecretScreen(options.redact ?? true, context.judge.formats);
    async function runAndLearn(index: number): Promise<Result> {
      const result = await runBuild(context, index);
      await secrets.screenResult(result);
      return result;
    }
    const { marks, firstBad } = await findFirstBad(targets.length, runAndLearn, {
      finding: options.finding,
      all: options.all,
      onMark(index, mark, result, finding) {
        const build = {
          label: result.target,
          mark,
          result,
          finding: finding && secrets.hideFinding(finding),
        };
        builds[index] = build;
        options.onBuild?.(build);
      },
    });
    const bad = firstBad === undefined ? undefined : builds[firstBad];
    if (bad) {
      const lastGood = builds.slice(0, firstBad).findLast(({ mark }) => mark === "good");
      return { firstBad: bad.label, lastGood: lastGood?.label, builds };
    }
    if (!marks.includes("good")) throw new ConformError(`no build could run ${failingCase.name}`);
    const shows = options.finding === undefined ? "fails" : `has a finding with "${options.finding}" on`;
    throw new ConformError(`no build ${shows} ${failingCase.name}`);
  });
}
