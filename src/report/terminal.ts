import chalk from "chalk";
import { type Result, STATUSES, type Status } from "../model/result.js";
import { plural } from "../model/text.js";
import type { Reporter } from "./reporter.js";
import { findingLines, inColourOf, printable } from "./terminal-text.js";

/** More than this would scroll the summary's causes out of sight. The HTML report has them all. */
const MAX_DETAILED = { fail: 25, other: 10 };
const MAX_REASONS = 8;

const STATUS_WORDS: Record<Status, string> = {
  fail: "failed",
  error: "could not run",
  blocked: "blocked",
  skip: "skipped",
  pass: "passed",
};

function heading({ status, case: id, target, title }: Result): string {
  const word = status === "pass" ? chalk.yellow("WARN") : inColourOf(status, status.toUpperCase());
  return `${chalk.bold(word)} ${chalk.bold(printable(id))} on ${printable(target)}${title ? chalk.dim(`  ${printable(title)}`) : ""}`;
}

export function terminalReporter(print: (text: string) => void): Reporter {
  const counts = new Map<string, Record<Status, number>>();
  const detailed = { fail: 0, other: 0 };
  /** Skips and errors share a few causes, so each cause is told once. */
  const reasons = { skip: new Map<string, number>(), error: new Map<string, number>() };

  function printReasons(status: "skip" | "error"): void {
    for (const [reason, count] of [...reasons[status]].slice(0, MAX_REASONS))
      print(
        `${inColourOf(status, `${count} ${STATUS_WORDS[status]}:`)} ${reason.split("\n").map(printable).join("\n  ")}`,
      );
  }

  return {
    add(result) {
      const { status, target, reason = "" } = result;
      const tally = counts.get(target) ?? { pass: 0, fail: 0, blocked: 0, skip: 0, error: 0 };
      counts.set(target, tally);
      tally[status]++;
      if (status === "skip" || status === "error")
        return void reasons[status].set(reason, (reasons[status].get(reason) ?? 0) + 1);
      const findings = result.findings.filter(({ expected }) => !expected);
      if (status === "pass" && findings.length === 0) return;
      const kind = status === "fail" ? "fail" : "other";
      if (++detailed[kind] > MAX_DETAILED[kind]) return;
      const lines = [
        ...(reason ? [printable(reason)] : []),
        ...findingLines(findings, result.attempts.length),
      ];
      print(`${[heading(result), ...lines].join("\n  ")}\n`);
    },

    finish() {
      const hidden =
        Math.max(0, detailed.fail - MAX_DETAILED.fail) + Math.max(0, detailed.other - MAX_DETAILED.other);
      if (hidden > 0) print(`${plural(hidden, "more result")} with something to show: see the HTML report.`);
      printReasons("skip");
      printReasons("error");
      const width = Math.max(...[...counts.keys()].map((target) => target.length));
      for (const [target, tally] of counts) {
        const parts = STATUSES.filter((status) => tally[status] > 0).map((status) =>
          inColourOf(status, `${tally[status]} ${STATUS_WORDS[status]}`),
        );
        print(`${chalk.bold(printable(target).padEnd(width))}  ${parts.join(", ")}`);
      }
      if ([...counts.values()].every(({ pass, fail }) => pass + fail === 0))
        print(chalk.yellow("Nothing was checked."));
    },
  };
}
