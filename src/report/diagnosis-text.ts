// The doctor's verdicts, for the terminal.
import chalk from "chalk";
import type { Check, Diagnosis, Fix } from "../core/diagnosis.js";
import type { Finding } from "../core/result.js";
import { plural } from "../util/text.js";
import { describeTrials, withKnownFault } from "./diagnosis-words.js";
import { noticeableWarnings } from "./noticeable-warnings.js";
import { printable } from "./terminal-text.js";

const VERDICT_COLOURS = { works: chalk.green, fixable: chalk.yellow, broken: chalk.red };
const MAX_FINDINGS = 3;

const describeFinding = (finding: Finding): string =>
  `${chalk.cyan(`[${finding.layer}]`)} ${printable(withKnownFault(finding))}`;

function listCauses({ findings, cause, verdict }: Check): string[] {
  const main = findings.find(({ message }) => message === cause);
  const others = verdict === "fixable" ? findings.filter((finding) => finding !== main) : [];
  const shown = others.slice(0, MAX_FINDINGS - 1).map(describeFinding);
  const more =
    others.length > shown.length ? [`And ${plural(others.length - shown.length, "more fault")}.`] : [];
  return [main ? describeFinding(main) : printable(cause ?? ""), ...shown, ...more];
}

function fixLines({ steps, caveats, command }: Fix, lead: string): string[] {
  return [
    `${chalk.bold(lead)} ${printable(steps.join(" "))}`,
    ...(command ? [`  ${chalk.green(printable(command))}`] : []),
    ...caveats.map((caveat) => chalk.dim(printable(caveat))),
  ];
}

const untriedLine = (advice: string): string => `Not tried: ${printable(advice)}`;

function brokenLines({
  tried,
  partial_fix,
  advice = [],
  report_commands = [],
  note,
  untried,
}: Check): string[] {
  const effort =
    tried.length > 0
      ? `Nothing cured it. ${plural(tried.length, "change")} did not help.`
      : "No change is known that could cure it.";
  return [
    ...(note ? [] : [untried ? "Its cure cannot be tried with only an address." : effort]),
    ...advice.map(untriedLine),
    ...(partial_fix ? fixLines(partial_fix, "For its other faults:") : []),
    ...(report_commands.length > 0 ? ["To report it, make the smallest case and a bundle:"] : []),
    ...report_commands.map((command) => `  ${printable(command)}`),
  ];
}

function warningLines({ findings, optional_fix }: Check): string[] {
  const noticeable = noticeableWarnings(findings).slice(0, MAX_FINDINGS);
  const advice = new Set(noticeable.flatMap(({ next }) => next ?? []));
  return [
    ...noticeable.map((finding) => `Warning: ${describeFinding(finding)}`),
    ...(optional_fix ? fixLines(optional_fix, "Fix:") : [...advice].map(untriedLine)),
  ];
}

function detailLines(check: Check): string[] {
  const { verdict, fix, note } = check;
  const noted = note ? [printable(note)] : [];
  if (verdict === "works") return [...noted, ...warningLines(check)];
  const rest = fix ? [...fixLines(fix, "Fix:"), ...noted] : [...noted, ...brokenLines(check)];
  return [...listCauses(check), ...rest];
}

const nameOf = ({ subject, similar = [] }: Check): string =>
  printable(subject) + (similar.length > 0 ? ` and ${similar.length} more like it` : "");

export function diagnosisLines({ checks, notes }: Diagnosis): string[] {
  // Subjects of which all the same is to be said share their lines.
  const groups = new Map<
    string,
    { verdict: Check["verdict"]; condition: string; names: string[]; details: string[] }
  >();
  for (const check of checks) {
    const details = detailLines(check);
    const condition = check.condition ? `, ${printable(check.condition)}` : "";
    const key = [check.verdict, condition, ...details].join("\n");
    const group = groups.get(key) ?? { verdict: check.verdict, condition, names: [], details };
    group.names.push(nameOf(check));
    groups.set(key, group);
  }
  const blocks = [...groups.values()].flatMap(({ verdict, condition, names, details }) => [
    `${VERDICT_COLOURS[verdict](verdict.padEnd(7))} ${chalk.bold(names.join(", "))}${condition}`,
    ...details.map((line) => `  ${line}`),
    "",
  ]);
  const footer = [...describeTrials(checks), ...notes.map(printable)];
  return [...blocks, ...footer.map((line) => chalk.dim(line))];
}
