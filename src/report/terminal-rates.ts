// How often a live model did as its cases expect.

import chalk from "chalk";
import type { Rate, Result } from "../core/result.js";
import { groupBy } from "../util/group-by.js";
import { clip } from "../util/text.js";
import { intervalText } from "./tally.js";
import { printable } from "./terminal-text.js";

const MAX_ROWS = 40;

interface Row {
  id: string;
  target: string;
  rate: Rate;
  /** The commonest miss. */
  miss?: string;
}

export class RateTables {
  readonly #rows: Row[] = [];
  #excused = false;

  add({ case: id, target, rate, findings }: Result): void {
    if (!rate) return;
    this.#excused ||= findings.some(({ choice, severity }) => choice && severity === "warning");
    const [commonest] = findings
      .filter(({ choice, severity, caused_by }) => (choice || severity === "error") && !caused_by)
      .toSorted((a, b) => (b.attempts?.length ?? 0) - (a.attempts?.length ?? 0));
    const miss = commonest?.choice ? String(commonest.params?.summary ?? commonest.message) : commonest?.rule;
    this.#rows.push({ id: printable(id), target, rate, miss });
  }

  text(): string[] {
    return [...groupBy(this.#rows, ({ target }) => target)].map(([target, all]) => {
      const missed = all.filter(({ rate }) => rate.passed < rate.runs);
      const rows = all.length > MAX_ROWS ? missed.slice(0, MAX_ROWS) : all;
      const width = Math.max(0, ...rows.map(({ id }) => id.length));
      const lines = rows.map(({ id, rate, miss = "" }) => {
        const colour = rate.passed === rate.runs ? chalk.green : chalk.yellow;
        const share = colour(`${rate.passed}/${rate.runs}`.padStart(7));
        return `  ${id.padEnd(width)} ${share} ${intervalText(rate).padStart(8)}  ${chalk.dim(printable(clip(miss, 70)))}`.trimEnd();
      });
      const sum = (key: "passed" | "runs"): number => all.reduce((total, { rate }) => total + rate[key], 0);
      const note = this.#excused ? " A model's poor choice fails the run only with --strict." : "";
      return [
        chalk.bold(`Replies as expected on ${printable(target)}, with 95% intervals`),
        ...lines,
        `${sum("passed")} of ${sum("runs")} in all.${note}\n`,
      ].join("\n");
    });
  }
}
