import chalk from "chalk";
import { type CaseGroup, type Comparison, describeGroup, summarise } from "./comparison.js";
import { printable } from "./terminal-text.js";

const MAX_CASES = 8;
const MAX_GROUPS = 8;

const COLOURS = {
  worse: chalk.red,
  better: chalk.green,
  both: chalk.yellow,
  unchecked: chalk.dim,
  disagreement: chalk.red,
};

function groupLines(group: CaseGroup): string[] {
  const { kind, cases } = group;
  const more = cases.length - MAX_CASES;
  return [
    `  ${COLOURS[kind](printable(describeGroup(group)))}`,
    ...cases.slice(0, MAX_CASES).map((id) => `    ${printable(id)}`),
    ...(more > 0 ? [chalk.dim(`    and ${more} more: see the HTML report`)] : []),
  ];
}

export function comparisonText(comparison: Comparison): string {
  const { title, groups } = comparison;
  const listed = groups.filter(({ cases }) => cases.length > 0);
  const summary = summarise(comparison);
  const more = listed.length - MAX_GROUPS;
  const lines = [
    chalk.bold(printable(`${title}:${summary ? ` ${summary}` : ""}`)),
    ...listed.slice(0, MAX_GROUPS).flatMap(groupLines),
    ...(more > 0 ? [chalk.dim(`  and ${more} more of this kind: see the HTML report`)] : []),
  ];
  return `\n${lines.join("\n")}\n`;
}
