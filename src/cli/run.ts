import { existsSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import type { ArgumentsCamelCase, Argv } from "yargs";
import { Judge } from "../assert/judge.js";
import { BUNDLED_CASES } from "../cases/bundled.js";
import { ConformError, explaining } from "../model/errors.js";
import type { Subject } from "../model/subject.js";
import { plural } from "../model/text.js";
import { subjectOfExchange } from "../recorder/subject.js";
import { covers, replay } from "../replay/runner.js";
import { findInputs, loadCases, readExchanges } from "../replay/inputs.js";
import { isResultsFile } from "../replay/results-file.js";
import { fingerprinted, inShard, parseShard, WHOLE_RUN } from "../replay/shard.js";
import { OUTCOMES } from "../report/tally.js";
import { defineCommand } from "./command.js";
import { EXIT, type ExitCode } from "./exit.js";
import { Gate, gateOptions, outputsOf } from "../replay/gate.js";
import { flags, text } from "./options.js";
import { complain, print, warn } from "./output.js";
import { Progress } from "./progress.js";
import { loadLevels, ruleOptions } from "../replay/config.js";
import { setUpFiles, templateFiles } from "../replay/set-up-files.js";
import { onInterrupt } from "./signals.js";
import { NOTHING_TO_CHECK, namesTarget, targetOptions, targetsOf } from "../replay/targets/create.js";
import { watch } from "./watch.js";

const runOptions = (parser: Argv) =>
  targetOptions(parser)
    .positional("paths", {
      type: "string",
      array: true,
      describe: "Cases, recordings or folders. Default: ./cases, else the bundled cases",
    })
    .options({
      ...ruleOptions,
      ...gateOptions,
      bundled: { type: "boolean", describe: "Run the bundled cases, as well as any paths" },
      grep: text("Run only what matches this pattern, by id, title or tag"),
      shard: text("I/N runs the I-th of N parts. conform merge joins their --json files"),
      strict: { type: "boolean", describe: "A live model's poor choices fail the run too" },
      watch: { type: "boolean", describe: "Run again when a case, template, parser or binary changes" },
      "require-target": { type: "boolean", describe: "For CI: refuse a run of only conform's own parsers" },
      "bisect-skip": {
        type: "boolean",
        describe: "For git bisect run: exit with 125 where a case cannot run",
      },
    })
    .group(Object.keys(gateOptions), "Outputs:")
    .group(["strict"], "Replay on a live model:")
    .example("$0 recordings", "Judge recorded traffic")
    .example("$0 cases --llama-server new=./llama-server", "Replay cases on a build")
    .example(
      "$0 --llama-server ./llama-server --model-file m.gguf -- --reasoning off",
      "Test a model's template, with your flags",
    )
    .example("$0 --server localhost:8080 --repeat 5", "Run the live suite");

type RunArgs = ArgumentsCamelCase<Awaited<ReturnType<typeof runOptions>["argv"]>>;

function selector(grep: string | undefined): (subject: Subject) => boolean {
  const pattern = explaining("--grep", () => new RegExp(grep ?? "", "i"));
  return ({ id, title, tags }) => [id, ...(title ? [title] : []), ...tags].some((text) => pattern.test(text));
}

function pathsOf({ paths = [], bundled }: RunArgs): string[] {
  if (bundled || (paths.length === 0 && !existsSync("cases")))
    return [...paths, relative(".", BUNDLED_CASES) || "."];
  return paths.length > 0 ? paths : ["cases"];
}

/** Every word of the command line that may name a file that the run reads. */
function watchedBy(args: RunArgs): string[] {
  return [...pathsOf(args), ...setUpFiles(args), ...(args.baseline ? [args.baseline] : [])];
}

async function run(args: RunArgs): Promise<ExitCode> {
  const paths = pathsOf(args);
  const shard = args.shard === undefined ? undefined : parseShard(args.shard);
  const selected = selector(args.grep);
  const { targets, columns, formats } = await targetsOf(args);
  let interrupted = false;
  onInterrupt(() => {
    interrupted = true;
    return Promise.all(targets.map((target) => target.close?.()));
  });
  const judge = new Judge(formats, loadLevels(args), args.strict);
  // The baseline and the last run's results may well lie among the cases.
  const lastResults = args.json !== undefined && isResultsFile(args.json) ? args.json : undefined;
  const besides = [lastResults, args.baseline].flatMap((path) => (path ? resolve(path) : []));
  const files = findInputs(paths, (file) => besides.includes(resolve(file)));
  if (args.requireTarget && !namesTarget(args) && !args.formats && files.recordings.length === 0)
    throw new ConformError(NOTHING_TO_CHECK);
  const wanted = loadCases(files.cases, formats).filter(selected);
  const cases = wanted.filter((subject) => targets.some((target) => covers(target, subject)));
  const leftOut = wanted.length - cases.length;
  if (leftOut > 0 && args.llamaServer?.length)
    print(`Left out: ${plural(leftOut, "bundled case")} for other templates than yours.`);
  let found = cases.length > 0;
  async function* subjects(): AsyncGenerator<Subject> {
    yield* cases;
    for await (const [exchange, file] of readExchanges(files.recordings, warn))
      for (const subject of [subjectOfExchange(exchange, file, formats)].filter(selected)) {
        found = true;
        yield subject;
      }
  }

  const upcoming = cases.filter((_, place) => inShard(shard ?? WHOLE_RUN, place));
  const total = upcoming.flatMap((subject) => targets.filter((target) => covers(target, subject))).length;
  const progress = new Progress(files.recordings.length === 0 ? total : undefined);
  const inputs = [
    ...files.cases,
    ...files.recordings,
    ...setUpFiles(args),
    ...templateFiles(cases, formats, args),
  ];
  const levels = flags({ rule: args.rule, config: args.config });
  const gate = new Gate(args, {
    inputs,
    columns: columns.map(({ label, args: own }) => ({ label, args: [...levels, ...own] })),
    shard:
      shard &&
      fingerprinted(shard, [
        ...cases.map(({ id }) => id),
        ...files.recordings.map((file) => basename(file)),
        args.grep ?? "",
      ]),
    print: (line) => progress.print(line),
  });
  try {
    for await (const result of replay(subjects(), targets, judge, { upcoming, shard })) {
      // The servers that we end on Ctrl-C have not failed. The handler exits once they are gone.
      if (interrupted) await new Promise(() => {});
      gate.add(result);
      progress.advance();
    }
  } finally {
    progress.stop();
  }
  if (!found || (!shard && gate.tally.of(...OUTCOMES) === 0)) {
    const lack = args.grep === undefined ? "was found" : `matches --grep ${args.grep}`;
    throw new ConformError(`no case or exchange ${lack} in ${paths.join(", ")}`);
  }

  const code = gate.finish();
  const { tally } = gate;
  if (args.bisectSkip)
    return tally.of("fail") > 0
      ? EXIT.differs
      : tally.of("error", "blocked", "skip", "lost") > 0
        ? EXIT.untestable
        : code;
  return code;
}

export const runCommand = defineCommand(
  ["run [paths..]", "$0"],
  "Run cases and judge recordings",
  runOptions,
  async (args) => {
    if (args.watch) {
      const argv = process.argv.slice(2).filter((word) => !/^--watch(?:=|$)/.test(word));
      return watch(argv, watchedBy(args), outputsOf(args));
    }
    return run(args).catch((error) => {
      // A commit whose server does not even start says nothing about the fault.
      if (!(args.bisectSkip && error instanceof ConformError)) throw error;
      complain(error.message);
      return EXIT.untestable;
    });
  },
);
