// What `run` and `merge` do with results: hold them against the baseline, write the outputs, and give the exit code.
import { existsSync } from "node:fs";
import { ConformError } from "../model/errors.js";
import type { Column, Result, Shard } from "../model/result.js";
import { plural } from "../model/text.js";
import { Baseline } from "./baseline.js";
import { htmlReporter } from "../report/html.js";
import { jsonReporter } from "../report/json.js";
import { junitReporter } from "../report/junit.js";
import { markdownReporter } from "../report/markdown.js";
import { OutputFile } from "../report/output-file.js";
import type { Reporter } from "../report/reporter.js";
import { type RunVerdict, Tally } from "../report/tally.js";
import { terminalReporter } from "../report/terminal.js";
import { printable } from "../report/terminal-text.js";
import { EXIT, type ExitCode } from "../cli/exit.js";
import { text } from "../cli/options.js";
import { print, warn } from "../cli/output.js";
import { checkPaths } from "./output-paths.js";

export const gateOptions = {
  html: { ...text("Where to write the HTML report"), default: "reports/index.html" },
  json: text("Also write the results as JSON"),
  junit: text("Also write them as JUnit XML"),
  markdown: text("Also write a summary for a CI job or a pull request"),
  baseline: text("Let the failures in this file through, and fail only on new ones"),
  "update-baseline": { type: "boolean", describe: "Write this run's failures into the --baseline file" },
} as const;

export interface GateArgs {
  html: string;
  json?: string;
  junit?: string;
  markdown?: string;
  baseline?: string;
  updateBaseline?: boolean;
}

/** The files that a run writes. */
export const outputsOf = ({ html, json, junit, markdown, baseline, updateBaseline }: GateArgs): string[] =>
  [html, json, junit, markdown, updateBaseline ? baseline : undefined].filter((path) => path !== undefined);

function loadBaseline(
  { baseline: file, updateBaseline }: GateArgs,
  columns: readonly Column[],
): Baseline | undefined {
  if (file === undefined && updateBaseline) throw new ConformError("--update-baseline needs --baseline FILE");
  if (file === undefined) return undefined;
  if (!existsSync(file) && updateBaseline) return new Baseline();
  if (!existsSync(file))
    throw new ConformError(`there is no baseline ${file}. Add --update-baseline to write it`);
  const baseline = Baseline.load(file);
  const { targets } = baseline;
  if (targets.length > 0 && columns.length > 0 && !columns.some(({ label }) => targets.includes(label)))
    warn(
      `${file} knows only the columns ${targets.join(", ")}. LABEL=BIN keeps a column's name when its binary changes`,
    );
  return baseline;
}

const EXIT_CODES: Record<RunVerdict, ExitCode> = {
  conforms: EXIT.conforms,
  fails: EXIT.differs,
  "could-not-run": EXIT.couldNotRun,
  "checked-nothing": EXIT.couldNotRun,
};

export interface GateSetting {
  inputs: readonly string[];
  columns: readonly Column[];
  shard?: Shard;
  print?(text: string): void;
}

export class Gate {
  readonly tally = new Tally();
  readonly #baseline: Baseline | undefined;
  readonly #update: OutputFile | undefined;
  readonly #reporters: Reporter[];
  readonly #isShard: boolean;

  constructor(
    readonly args: GateArgs,
    { inputs, columns, shard, print: printLine = print }: GateSetting,
  ) {
    const { html, json, junit, markdown, baseline, updateBaseline } = args;
    checkPaths(outputsOf(args), baseline && !updateBaseline ? [...inputs, baseline] : inputs);
    this.#isShard = shard !== undefined;
    this.#baseline = loadBaseline(args, columns);
    this.#update = baseline !== undefined && updateBaseline ? new OutputFile(baseline) : undefined;
    this.#reporters = [terminalReporter(printLine), htmlReporter(html, columns)];
    if (json !== undefined) this.#reporters.push(jsonReporter(json, columns, shard));
    if (junit !== undefined) this.#reporters.push(junitReporter(junit));
    if (markdown !== undefined) this.#reporters.push(markdownReporter(markdown));
  }

  add(judged: Result): void {
    const result = this.#baseline?.compare(judged) ?? judged;
    this.tally.add(result);
    for (const reporter of this.#reporters) reporter.add(result);
  }

  finish(): ExitCode {
    const verdict = this.tally.verdict({
      isShard: this.#isShard,
      acceptsFailures: this.#update !== undefined,
    });
    for (const reporter of this.#reporters) reporter.finish(verdict);
    print(`Report: ${printable(this.args.html)}`);
    if (this.#baseline && this.#update) {
      this.#update.write(this.#baseline.updatedText());
      this.#update.finish();
      const { failures, passes } = this.#baseline.counts;
      print(
        `Baseline: ${printable(this.#update.path)} lists ${plural(failures, "failure")}, and ${passes} that passed.`,
      );
    } else if (this.tally.of("fixed") > 0)
      print("Run with --update-baseline, so that the fixed ones stay fixed.");
    return EXIT_CODES[verdict];
  }
}
