// What `run` and `merge` do with results: hold them against the baseline, write the outputs, and give the exit code.

import { existsSync } from "node:fs";
import { maskFor } from "../cases/redaction/command-secrets.js";
import { withoutHome } from "../cases/redaction/own-paths.js";
import { ResultMasker } from "../cases/redaction/result-masker.js";
import { callback, file, type Given, toggle } from "../core/option-kinds.js";
import { EXIT, type ExitCode, ignore, redactOption, warnOption } from "../core/options.js";
import type { Column, Result, Shard } from "../core/result.js";
import { htmlReporter } from "../report/html.js";
import { jsonReporter } from "../report/json.js";
import { OutputFile } from "../report/output-file.js";
import type { BaselineUse } from "../report/page/about.js";
import type { Reporter } from "../report/reporter.js";
import { type RunVerdict, Tally } from "../report/tally.js";
import { terminalReporter } from "../report/terminal.js";
import { printable } from "../report/terminal-text.js";
import { ConformError } from "../util/errors.js";
import { MASK } from "../util/shells/command.js";
import { escapeRegExp, plural } from "../util/text.js";
import type { Baseline } from "./baseline.js";
import { checkPaths } from "./output-paths.js";

export const GATE_OPTIONS = {
  html: file("Where to write the HTML report"),
  json: file("Also write the results as JSON"),
  junit: file("Also write them as JUnit XML"),
  markdown: file("Also write a summary for a CI job or a pull request"),
  baseline: file("Let the failures in this file through, and fail only on new ones"),
  updateBaseline: toggle("Write this run's failures and passes into the --baseline file"),
  redact: redactOption,
  print: callback<[text: string]>("Gets the text that the command shows, a line or a few at a time"),
  warn: warnOption,
};

export type GateOptions = Given<typeof GATE_OPTIONS>;

/** The files that a run writes. */
export const outputPaths = ({
  html,
  json,
  junit,
  markdown,
  baseline,
  updateBaseline,
}: GateOptions): string[] =>
  [html, json, junit, markdown, updateBaseline ? baseline : undefined].filter((path) => path !== undefined);

/** A baseline and a run may each have a column's label with or without its secrets and its home folder. */
async function withTodaysLabels(baseline: Baseline, labels: readonly string[]): Promise<Baseline> {
  const renamed = new Map<string, string>();
  for (const stored of baseline.targets.filter((target) => !labels.includes(target))) {
    const masked = (await maskFor(stored))?.(stored) ?? stored;
    const pattern = new RegExp(`^${withoutHome(masked).split(MASK).map(escapeRegExp).join("\\S+")}$`);
    const isFree = (label: string): boolean => !baseline.targets.includes(label);
    renamed.set(stored, labels.find((label) => isFree(label) && pattern.test(withoutHome(label))) ?? masked);
  }
  return renamed.size > 0 ? baseline.relabelled(renamed) : baseline;
}

async function loadBaseline(
  { baseline: file, updateBaseline }: GateOptions,
  columns: readonly Column[],
): Promise<Baseline | undefined> {
  if (file === undefined && updateBaseline) throw new ConformError("--update-baseline needs --baseline FILE");
  if (file === undefined) return undefined;
  const { Baseline } = await import("./baseline.js");
  if (!existsSync(file) && updateBaseline) return new Baseline();
  if (!existsSync(file))
    throw new ConformError(`there is no baseline ${file}. Add --update-baseline to write it`);
  const labels = columns.map(({ label }) => label);
  return withTodaysLabels(Baseline.load(file), labels);
}

function describeUse(file: string, { targets }: Baseline, columns: readonly Column[]): BaselineUse {
  const isForeign =
    targets.length > 0 && columns.length > 0 && !columns.some(({ label }) => targets.includes(label));
  const warning = `${file} knows only the columns ${targets.join(", ")}. LABEL=BIN keeps a column's name when its binary changes`;
  return { file, warning: isForeign ? warning : undefined };
}

const EXIT_CODES: Record<RunVerdict, ExitCode> = {
  conforms: EXIT.conforms,
  fails: EXIT.differs,
  "could-not-run": EXIT.couldNotRun,
  "checked-nothing": EXIT.couldNotRun,
};

export interface GateSetting {
  /** The files that no output may replace. */
  inputs: readonly string[];
  columns: readonly Column[];
  shard?: Shard;
}

export interface GateOutcome {
  verdict: RunVerdict;
  exitCode: ExitCode;
}

export class Gate {
  readonly tally = new Tally();
  readonly #reporters: Reporter[] = [];
  #updatedBaseline: OutputFile | undefined;
  /** Stands between the verdicts and all outputs. */
  #masker: ResultMasker | undefined;

  private constructor(
    readonly options: GateOptions,
    readonly setting: GateSetting,
    readonly baseline: Baseline | undefined,
  ) {}

  /** `work` adds the results and finishes the gate. If it throws first, the outputs stay as they were. */
  static async use<T>(
    options: GateOptions,
    setting: GateSetting,
    work: (gate: Gate) => Promise<T>,
  ): Promise<T> {
    const { baseline, updateBaseline } = options;
    const { inputs, columns } = setting;
    checkPaths(outputPaths(options), baseline && !updateBaseline ? [...inputs, baseline] : inputs);
    const gate = new Gate(options, setting, await loadBaseline(options, columns));
    try {
      await gate.#openOutputs();
      return await work(gate);
    } finally {
      gate.#updatedBaseline?.discard();
      for (const reporter of gate.#reporters) reporter.discard?.();
    }
  }

  /** Comes before the first result. `columns` are those of the setting, with what their targets say of themselves. */
  async start(columns: readonly Column[]): Promise<void> {
    const shown = (await this.#masker?.maskColumns(columns)) ?? columns;
    for (const reporter of this.#reporters) reporter.start?.(shown);
  }

  /** Returns the result as the baseline marks it, and not masked. */
  async add(judged: Result): Promise<Result> {
    const result = this.baseline?.compare(judged) ?? judged;
    this.tally.add(result);
    const shown = (await this.#masker?.mask(result)) ?? result;
    for (const reporter of this.#reporters) reporter.add(shown);
    return result;
  }

  finish(): GateOutcome {
    const { html, print = ignore } = this.options;
    const update = this.#updatedBaseline;
    const verdict = this.tally.verdict({
      isShard: this.setting.shard !== undefined,
      acceptsFailures: update !== undefined,
    });
    for (const reporter of this.#reporters) reporter.finish(verdict);
    if (html !== undefined) print(`Report: ${printable(html)}`);
    // What could not be checked would be missing from it, or be taken for fixed.
    if (update && verdict !== "conforms")
      print(`Baseline: ${printable(update.path)} was not written, since not everything could be checked.`);
    else if (this.baseline && update) {
      update.write(this.baseline.updatedText());
      update.finish();
      const { failures, passes } = this.baseline.counts;
      print(
        `Baseline: ${printable(update.path)} lists ${plural(failures, "failure")}, and ${passes} that passed.`,
      );
    } else if (this.tally.of("fixed") > 0)
      print("Run with --update-baseline, so that the fixed ones stay fixed.");
    return { verdict, exitCode: EXIT_CODES[verdict] };
  }

  /** The code of the rarer outputs is loaded only if they are asked for. */
  async #openOutputs(): Promise<void> {
    const { html, json, junit, markdown, baseline, updateBaseline, print, redact = true } = this.options;
    if (baseline !== undefined && updateBaseline) this.#updatedBaseline = new OutputFile(baseline);
    const use =
      baseline && this.baseline ? describeUse(baseline, this.baseline, this.setting.columns) : undefined;
    if (use?.warning) this.options.warn?.(use.warning);
    const shared =
      use && redact ? { file: withoutHome(use.file), warning: use.warning && withoutHome(use.warning) } : use;
    if (print) this.#reporters.push(terminalReporter(print));
    if (html !== undefined) this.#reporters.push(htmlReporter(html, { baseline: shared }));
    if (json !== undefined) this.#reporters.push(jsonReporter(json, this.setting.shard));
    if (junit !== undefined) {
      const { junitReporter } = await import("../report/junit.js");
      this.#reporters.push(junitReporter(junit));
    }
    if (markdown !== undefined) {
      const { markdownReporter } = await import("../report/markdown.js");
      this.#reporters.push(markdownReporter(markdown));
    }
    if (redact && this.#reporters.length > 0) this.#masker = new ResultMasker();
  }
}
