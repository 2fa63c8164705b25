// The `run` workflow: finds cases and recordings, replays them on the targets, and passes the results through the gate.

import { existsSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { Judge } from "../assert/judge.js";
import { BUNDLED_CASES } from "../cases/bundled.js";
import { checkOptions } from "../core/check-options.js";
import {
  callback,
  file,
  type Given,
  libraryOnly,
  list,
  positional,
  text,
  toggle,
  underHeading,
  wholeNumber,
} from "../core/option-kinds.js";
import { EXIT, type ExitCode, flags, ignore } from "../core/options.js";
import { HOW_TO_GET_EVIDENCE } from "../core/rebuilt.js";
import type { Column, Result } from "../core/result.js";
import type { Subject } from "../core/subject.js";
import { OUTCOMES, type RunVerdict, type Tally } from "../report/tally.js";
import { findInputs, type InputFiles, readExchanges } from "../traffic/input-files.js";
import { subjectOfExchange } from "../traffic/subject.js";
import { ConformError } from "../util/errors.js";
import { plural } from "../util/text.js";
import { CLIENT_OPTIONS, loadClients } from "./clients.js";
import { loadLevels, RULE_OPTIONS } from "./config.js";
import { DamagedFiles } from "./damaged-files.js";
import { GATE_OPTIONS, Gate } from "./gate.js";
import { loadCases } from "./load-cases.js";
import { isResultsFile } from "./results-file.js";
import { covers, replay } from "./runner.js";
import { selector } from "./selector.js";
import { setUpFiles, templateFiles } from "./set-up-files.js";
import { fingerprinted, inShard, parseShard, WHOLE_RUN } from "./shard.js";
import type { Target } from "./target.js";
import { createTargets, type TargetSet } from "./targets/create.js";
import { namesTarget } from "./targets/named.js";
import { LIVE_HEADING, TARGET_OPTIONS } from "./targets/option-table.js";
import { RECORDED_LABEL } from "./targets/recorded.js";
import { type TemplateCases, templateCasesFolder, withTemplateCases } from "./template-run.js";

export const RUN_OPTIONS = {
  paths: positional(list(text("Cases, recordings or folders. Default: ./cases, else the bundled cases"))),
  ...TARGET_OPTIONS,
  ...RULE_OPTIONS,
  ...underHeading("Outputs:", GATE_OPTIONS),
  bundled: toggle("Run the bundled cases, as well as any paths"),
  generate: wholeNumber(
    1,
    10_000,
    "Also draw this many calls from --tools, as --template writes them. --seed varies them",
  ),
  tools: file("For --generate: a request, a case, a recording or an MCP list of tools"),
  ...CLIENT_OPTIONS,
  grep: text("Run only what matches this pattern, by id, title or tag"),
  shard: text("I/N runs the I-th of N parts. conform merge joins their --json files"),
  strict: { ...toggle("A live model's poor choices fail the run too"), heading: LIVE_HEADING },
  requireTarget: toggle("For CI: refuse a run of only conform's own parsers"),
  bisectSkip: toggle("For git bisect run: exit with 125 where a case cannot run"),
  keepResults: libraryOnly(
    toggle("False leaves the results empty, so that memory stays flat on a huge recording"),
  ),
  onStart: callback<[total: number | undefined]>(
    "Gets the number of results to come, unless recordings are read",
  ),
  onResult: callback<[result: Result]>("Gets each result, in order, as soon as it is judged"),
};

export type RunOptions = Given<typeof RUN_OPTIONS>;

export interface RunOutcome {
  results: Result[];
  verdict: RunVerdict;
  /** The code with which `conform run` exits. */
  exitCode: ExitCode;
}

const NOTHING_TO_CHECK =
  "there is nothing of yours to check: llama-server is empty, and no server, parser or recording was given. Only conform's own parsers would run";

const runsBundled = ({ paths = [], bundled, client = [] }: RunOptions): boolean =>
  bundled || (paths.length === 0 && client.length === 0 && !existsSync("cases"));

export function inputPaths(options: RunOptions): readonly string[] {
  const { paths = [], client = [] } = options;
  if (runsBundled(options)) return [...paths, relative(".", BUNDLED_CASES) || "."];
  if (client.length > 0) return paths;
  return paths.length > 0 ? paths : ["cases"];
}

function findRunInputs(paths: readonly string[], options: RunOptions): InputFiles {
  const { json, baseline, tools } = options;
  // The baseline, the tools, and what the last run wrote, may well lie among the cases.
  const lastResults = json !== undefined && isResultsFile(json) ? json : undefined;
  const besides = [lastResults, baseline, tools, templateCasesFolder(options)].flatMap((path) =>
    path ? resolve(path) : [],
  );
  const files = findInputs(paths, (file) => besides.includes(resolve(file)));
  const checksUsersOwn = namesTarget(options) || options.formats?.length || files.recordings.length > 0;
  if (options.requireTarget && !checksUsersOwn) throw new ConformError(NOTHING_TO_CHECK);
  return files;
}

function bisectExitCode(tally: Tally, usual: ExitCode): ExitCode {
  if (tally.of("fail") > 0) return EXIT.differs;
  return tally.of("error", "blocked", "skip", "lost") > 0 ? EXIT.untestable : usual;
}

async function withEngine(column: Column, target?: Target): Promise<Column> {
  // A server that will not say what it is can still be tested.
  const engine = await target?.identify?.().catch(() => undefined);
  return engine ? { ...column, engine } : column;
}

/** Runs cases and judges recordings. Misuse and a broken set-up reject with a `ConformError`. */
export async function run(options: RunOptions = {}): Promise<RunOutcome> {
  checkOptions(RUN_OPTIONS, options);
  const targetSet = await createTargets(options);
  return withTemplateCases(options, targetSet, runsBundled(options), (written) =>
    runWith(options, targetSet, written),
  );
}

async function runWith(
  options: RunOptions,
  targetSet: TargetSet,
  written: TemplateCases,
): Promise<RunOutcome> {
  const { grep, signal, keepResults = true, print = ignore, warn = ignore } = options;
  const { targets, columns, formats, ownTemplate } = targetSet;
  const paths = inputPaths(options);
  const shard = options.shard === undefined ? undefined : parseShard(options.shard);
  const selected = selector(grep);
  const judge = new Judge(formats, loadLevels(options), options.strict);
  const files = findRunInputs(paths, options);
  const profiles = await loadClients(options, formats);
  const wanted = [...loadCases(files.cases, formats), ...written.subjects, ...profiles].filter(selected);
  const cases = wanted.filter(
    (subject) => written.suits(subject) && targets.some((target) => covers(target, subject)),
  );
  const leftOut = wanted.length - cases.length;
  if (leftOut > 0 && ownTemplate)
    print(`Left out: ${plural(leftOut, "bundled case")} for other templates than yours.`);

  const damaged = new DamagedFiles(files.recordings);
  let found = cases.length > 0;
  async function* subjects(): AsyncGenerator<Subject> {
    yield* cases;
    for await (const [exchange, file] of readExchanges(files.recordings, warn, damaged.note)) {
      signal?.throwIfAborted();
      const subject = subjectOfExchange(exchange, file, formats);
      if (!selected(subject)) continue;
      found = true;
      yield subject;
    }
  }

  const upcoming = cases.filter((_, place) => inShard(shard ?? WHOLE_RUN, place));
  const total = upcoming.flatMap((subject) => targets.filter((target) => covers(target, subject))).length;
  const ruleFlags = flags({ rule: options.rule, config: options.config });
  const names = [...cases.map(({ id }) => id), ...files.recordings.map((file) => basename(file)), grep ?? ""];
  const setting = {
    inputs: [
      ...files.cases,
      ...files.recordings,
      ...profiles.map(({ file }) => file),
      ...setUpFiles(options),
      ...templateFiles(cases, formats, options),
    ],
    columns: columns.map(({ label, args }) => ({ label, args: [...ruleFlags, ...args] })),
    shard: shard && fingerprinted(shard, names),
  };
  return Gate.use(options, setting, async (gate) => {
    const results: Result[] = [];
    options.onStart?.(files.recordings.length === 0 ? total : undefined);
    const onOpen = async (): Promise<void> =>
      gate.start(await Promise.all(setting.columns.map((column, at) => withEngine(column, targets[at]))));
    async function* judgeAll(): AsyncGenerator<Result> {
      yield* replay(subjects(), targets, judge, { upcoming, shard, onOpen });
      // Every shard reads every file. In the last one, these come where a whole run has them.
      if (shard && shard.index < shard.count) return;
      const column = targets.find(({ label }) => label === RECORDED_LABEL) ?? targets[0];
      yield* damaged.toResults(column?.label ?? RECORDED_LABEL);
    }
    for await (const judged of judgeAll()) {
      signal?.throwIfAborted();
      const result = await gate.add(judged);
      if (keepResults) results.push(result);
      options.onResult?.(result);
    }
    if (!found || (!shard && gate.tally.of(...OUTCOMES) === 0)) {
      const lack = grep === undefined ? "was found" : `matches --grep ${grep}`;
      const next = grep === undefined ? `\n${HOW_TO_GET_EVIDENCE}` : "";
      throw new ConformError(
        `no case or exchange ${lack} in ${[...paths, ...(options.client ?? [])].join(", ")}${next}`,
      );
    }
    const { verdict, exitCode } = gate.finish();
    return {
      results,
      verdict,
      exitCode: options.bisectSkip ? bisectExitCode(gate.tally, exitCode) : exitCode,
    };
  });
}
