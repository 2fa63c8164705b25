import chalk from "chalk";
import { type Column, type Finding, fingerprintOf, type Result } from "../core/result.js";
import { userShell } from "../util/shells/user-shell.js";
import { plural } from "../util/text.js";
import { listNextSteps, NO_SERVER_TESTED, ONLY_OWN_PARSERS, ranOnlyOwnParsers } from "./next-steps.js";
import { findOwnCommand } from "./own-command.js";
import type { Reporter } from "./reporter.js";
import { RunColumns } from "./run-columns.js";
import { OUTCOME_WORDS, OUTCOMES, Tallies } from "./tally.js";
import { comparisonText } from "./terminal-comparison.js";
import { RateTables } from "./terminal-rates.js";
import { changeLine, findingHeadline, findingLines, inStatusColour, printable } from "./terminal-text.js";

/** More than this would scroll the first faults out of sight. The HTML report has them all. */
const MAX_SHOWN = { fail: 25, blocked: 10 };
const MAX_GROUPS = 10;
const GROUP_KINDS = ["change", "warning", "pass", "fixed", "skip", "lost", "error"] as const;

function heading({ status, case: id, target, title, turn }: Result): string {
  const about = [turn !== undefined && turn > 1 && `turn ${turn}`, title].filter(Boolean).join(": ");
  return `${chalk.bold(`${inStatusColour(status, status.toUpperCase())} ${printable(id)}`)} on ${printable(target)}  ${chalk.dim(printable(about))}`;
}

function nextStepsText(): string {
  const steps = listNextSteps({ shell: userShell(), program: findOwnCommand() });
  const width = Math.max(...steps.map(({ command }) => command.length));
  return [
    chalk.yellow(`${ONLY_OWN_PARSERS}. ${NO_SERVER_TESTED} Next:`),
    ...steps.map(({ command, purpose }) => `  ${command.padEnd(width)}  ${chalk.dim(`# ${purpose}`)}`),
  ].join("\n");
}

/** Counts the results that share a key, and keeps the first of them, with its line, as the example. */
class Groups extends Map<string, { line: string; count: number; first: string }> {
  count(line: string, { case: id, target }: Result, key = line): void {
    const group = this.get(key) ?? { line, count: 0, first: printable(`${id} on ${target}`) };
    group.count++;
    this.set(key, group);
  }
}

class TerminalReporter implements Reporter {
  readonly #counts = new Tallies();
  readonly #rates = new RateTables();
  readonly #shown = { fail: 0, blocked: 0 };
  /** A faulty exchange waits here for its consequences in later ones. */
  readonly #exchanges = new Map<string, { block: string; later: Groups }>();
  readonly #groups = {
    change: new Groups(),
    warning: new Groups(),
    pass: new Groups(),
    fixed: new Groups(),
    skip: new Groups(),
    lost: new Groups(),
    error: new Groups(),
  };
  #columns = new RunColumns();

  constructor(readonly print: (text: string) => void) {}

  start(columns: readonly Column[]): void {
    // One column is best known by what the user typed.
    this.#columns = columns.length > 1 ? new RunColumns(columns) : new RunColumns(columns, new Map());
  }

  add(labelled: Result): void {
    const result = this.#columns.add(labelled);
    const { status, target, reason = "" } = result;
    this.#counts.add(target, result);
    this.#rates.add(result);
    for (const change of result.changes ?? [])
      this.#groups.change.count(changeLine(change), result, `${change.adapter}/${change.code}`);
    if (result.fixed)
      this.#groups.fixed.count(`${chalk.green("FIXED")} ${printable(result.fixed.join(", "))}`, result);
    if (result.baseline === "known") return;
    if (result.baseline === "lost") {
      const line = `${chalk.red("LOST")} It passed when the baseline was written, and is now ${OUTCOME_WORDS[status]}.`;
      this.#groups.lost.count(line, result);
    }
    if (status === "fail" || status === "blocked") this.#detail(result, status);
    else if (status !== "pass")
      this.#groups[status].count(reason.split("\n").map(printable).join("\n  "), result);
    else this.#countPass(result);
  }

  #countPass(result: Result): void {
    const { findings, reason, conversation } = result;
    for (const finding of findings)
      if (!finding.expected && !finding.choice && finding.caused_by?.case !== result.case)
        this.#groups.warning.count(findingHeadline(finding), result, fingerprintOf(finding));
    // It says what a pass leaves unchecked. An exchange's note is only about its evidence.
    if (reason && conversation === undefined) this.#groups.pass.count(printable(reason), result);
  }

  #detail(result: Result, status: "fail" | "blocked"): void {
    const earlier = ({ caused_by }: Finding) =>
      caused_by?.case === result.case ? undefined : this.#exchanges.get(caused_by?.case ?? "");
    const errors = result.findings.filter(({ expected, severity }) => !expected && severity === "error");
    const roots = errors.filter(({ caused_by }) => caused_by?.case !== result.case);
    const [origin] = roots.map(earlier);
    if (origin && roots.every(earlier)) {
      for (const rule of new Set(errors.map(({ rule }) => rule))) origin.later.count(rule, result);
      return;
    }
    if (++this.#shown[status] > MAX_SHOWN[status]) return;
    const lines = [
      heading(result),
      ...(result.reason ? [printable(result.reason)] : []),
      ...findingLines(result),
    ];
    if (result.conversation === undefined) this.print(`${lines.join("\n  ")}\n`);
    else this.#exchanges.set(result.case, { block: lines.join("\n  "), later: new Groups() });
  }

  #printGroups(kind: (typeof GROUP_KINDS)[number]): void {
    const groups = [...this.#groups[kind]];
    // The kinds of change are few, and none may go unseen.
    const most = kind === "change" ? groups.length : MAX_GROUPS;
    for (const [, { line, count, first }] of groups.slice(0, most))
      this.print(
        kind === "change" || kind === "warning" || kind === "fixed" || kind === "lost"
          ? `${line}\n  ${chalk.dim(`${first}${count > 1 ? ` and ${count - 1} more` : ""}`)}`
          : `${inStatusColour(kind, `${count} ${OUTCOME_WORDS[kind]}:`)} ${line}`,
      );
    if (groups.length > most) this.print(`${groups.length - most} more of this kind: see the HTML report.`);
  }

  finish(): void {
    for (const { block, later } of this.#exchanges.values()) {
      const effects = [...later].map(
        ([rule, { count, first }]) =>
          `\n  ↳ then ${rule} in ${plural(count, "later exchange")}, from ${first}`,
      );
      this.print(`${block}${effects.join("")}\n`);
    }
    for (const status of ["fail", "blocked"] as const) {
      const more = this.#shown[status] - MAX_SHOWN[status];
      if (more > 0) this.print(`${more} more ${OUTCOME_WORDS[status]}: see the HTML report.`);
    }
    for (const kind of GROUP_KINDS) this.#printGroups(kind);
    for (const table of this.#rates.text()) this.print(table);
    for (const comparison of this.#columns.compare()) this.print(comparisonText(comparison));
    this.#printCounts();
    if (ranOnlyOwnParsers(this.#columns.all, [...this.#counts.keys()])) this.print(nextStepsText());
  }

  #printCounts(): void {
    const width = Math.max(...[...this.#counts.keys()].map((target) => target.length));
    for (const [target, tally] of this.#counts) {
      const parts = OUTCOMES.filter((outcome) => tally.of(outcome) > 0).map((outcome) =>
        inStatusColour(outcome, `${tally.of(outcome)} ${OUTCOME_WORDS[outcome]}`),
      );
      this.print(`${chalk.bold(printable(target).padEnd(width))}  ${parts.join(", ")}`);
    }
    const unchecked = [...this.#counts].filter(([, { checked }]) => checked === 0).map(([target]) => target);
    if (unchecked.length === this.#counts.size) this.print(chalk.yellow("Nothing was checked."));
    else if (unchecked.length > 0)
      this.print(chalk.yellow(`Nothing was checked on ${printable(unchecked.join(", "))}.`));
  }
}

export const terminalReporter = (print: (text: string) => void): Reporter => new TerminalReporter(print);
