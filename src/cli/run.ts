import { existsSync } from "node:fs";
import { constants } from "node:os";
import { relative, resolve } from "node:path";
import { Judge } from "../assert/judge.js";
import { BUNDLED_CASES, isBundled } from "../cases/bundled.js";
import { ConformError, explaining } from "../model/errors.js";
import type { Status } from "../model/result.js";
import type { Subject } from "../model/subject.js";
import { subjectOfExchange } from "../recorder/subject.js";
import { replay } from "../replay/engine.js";
import { findInputs, loadCases, readExchanges } from "../replay/inputs.js";
import { htmlReporter } from "../report/html.js";
import { jsonReporter } from "../report/json.js";
import { terminalReporter } from "../report/terminal.js";
import { printable } from "../report/terminal-text.js";
import { defineCommand } from "./command.js";
import { EXIT } from "./exit.js";
import { text } from "./options.js";
import { print, warn } from "./output.js";
import { Progress } from "./progress.js";
import { loadLevels, ruleOptions } from "./rules.js";
import { targetOptions, targetsOf } from "./targets.js";

function selector(grep: string | undefined): (subject: Subject) => boolean {
  const pattern = explaining("--grep", () => new RegExp(grep ?? "", "i"));
  return ({ id, title = "", tags }) => [id, title, ...tags].some((text) => pattern.test(text));
}

export const runCommand = defineCommand(
  ["run [paths..]", "$0"],
  "Run cases and judge recordings",
  (parser) =>
    targetOptions(parser)
      .positional("paths", {
        type: "string",
        array: true,
        describe: "Cases, recordings or folders. Default: ./cases, else the bundled cases",
      })
      .options({
        ...ruleOptions,
        grep: text("Run only what matches this pattern, by id, title or tag"),
        html: { ...text("Where to write the HTML report"), default: "reports/index.html" },
        json: text("Also write the results as JSON"),
      })
      .example("$0 recordings", "Judge recorded traffic")
      .example("$0 cases --llama-server new=./llama-server", "Replay cases on a build")
      .example("$0 cases --server http://127.0.0.1:8080", "Replay cases on a live model"),
  async (args) => {
    // Exiting runs the handlers that end our servers and remove their files.
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
      process.once(signal, () => process.exit(128 + constants.signals[signal]));

    const paths = args.paths?.length
      ? args.paths
      : [existsSync("cases") ? "cases" : relative(".", BUNDLED_CASES)];
    const { targets, columns, formats } = await targetsOf(args);
    const judge = new Judge(formats, loadLevels(args));
    const selected = selector(args.grep);
    const files = findInputs(paths);
    const inputs = [...files.cases, ...files.recordings].map((file) => resolve(file));
    const overwritten = [args.html, args.json].find(
      (path) => path !== undefined && inputs.includes(resolve(path)),
    );
    if (overwritten)
      throw new ConformError(`${overwritten} is an input of this run. Write the report elsewhere`);
    const cases = loadCases(files.cases, formats).filter(selected);
    async function* subjects(): AsyncGenerator<Subject> {
      yield* cases;
      for await (const [exchange, file] of readExchanges(files.recordings, warn))
        yield* [subjectOfExchange(exchange, file, formats)].filter(selected);
    }

    const total = cases.flatMap((subject) =>
      targets.filter((target) => target.covers?.(subject) ?? true),
    ).length;
    const progress = new Progress(files.recordings.length === 0 ? total : undefined);
    const reporters = [terminalReporter((line) => progress.print(line)), htmlReporter(args.html, columns)];
    if (args.json !== undefined) reporters.push(jsonReporter(args.json, columns));
    const statuses = new Set<Status>();
    try {
      for await (const result of replay(subjects(), targets, judge, { upcoming: cases })) {
        statuses.add(result.status);
        for (const reporter of reporters) reporter.add(result);
        progress.advance();
      }
    } finally {
      progress.stop();
    }
    if (statuses.size === 0)
      throw new ConformError(
        `no case or exchange ${args.grep === undefined ? "was found" : `matches --grep ${args.grep}`} in ${paths.join(", ")}`,
      );
    for (const reporter of reporters) reporter.finish();
    print(`Report: ${printable(args.html)}`);
    // One case may well be skipped. A whole corpus of skips must not pass for a green run.
    const allSkipped =
      statuses.size === 1 && statuses.has("skip") && cases.some(({ file }) => isBundled(file));
    return statuses.has("error") || allSkipped
      ? EXIT.couldNotRun
      : statuses.has("fail")
        ? EXIT.differs
        : EXIT.conforms;
  },
);
