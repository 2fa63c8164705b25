// The doctor's verdicts, for the terminal.
import chalk from "chalk";
import type { Check, Diagnosis, Fix } from "../core/diagnosis.js";
import type { Instruction } from "../core/instructions.js";
import type { Finding } from "../core/result.js";
import { groupBy } from "../util/group-by.js";
import { plural } from "../util/text.js";
import {
  BASELINE_WORDS,
  describeAbilities,
  describeDetail,
  describeNoCure,
  describeTrials,
  NEEDS_NEWER_SERVER,
  nameCure,
  withKnownFault,
} from "./diagnosis-words.js";
import { noticeableWarnings } from "./noticeable-warnings.js";
import { printable } from "./terminal-text.js";

const VERDICT_COLOURS = { works: chalk.green, fixable: chalk.yellow, broken: chalk.red };
const MAX_FINDINGS = 3;

const indented = (line: string): string => `  ${line}`;
const commandLine = (command: string): string => indented(chalk.green(printable(command)));

function findingLines(finding: Finding, check: Check, lead = ""): string[] {
  return [
    `${lead}${chalk.cyan(`[${finding.layer}]`)} ${printable(withKnownFault(finding))}`,
    ...describeDetail(finding, check).map((line) => `  ${printable(line)}`),
  ];
}

function listCauses(check: Check): string[] {
  const { findings, cause, verdict, needs_newer_server } = check;
  const main = findings.find(({ message }) => message === cause);
  const others = verdict === "fixable" ? findings.filter((finding) => finding !== main) : [];
  const shown = others.slice(0, MAX_FINDINGS - 1);
  const more =
    others.length > shown.length ? [`And ${plural(others.length - shown.length, "more fault")}.`] : [];
  // Several faults may come from one line of the template, which is named once.
  const lines = new Set([
    ...(needs_newer_server ? [chalk.bold(NEEDS_NEWER_SERVER)] : []),
    ...(main ? findingLines(main, check) : [printable(cause ?? "")]),
    ...shown.flatMap((finding) => findingLines(finding, check)),
    ...more,
  ]);
  return [...lines];
}

function instructionLines({ text, excerpt, commands = [] }: Instruction): string[] {
  const bar = commands.length > 0 ? chalk.dim("│ ") : "";
  const shown = excerpt?.trimEnd().split("\n") ?? [];
  return [
    printable(text),
    ...shown.map((line) => indented(bar + printable(line))),
    ...commands.map(commandLine),
  ];
}

function fixLines({ steps, command, instructions, check_command, caveats }: Fix, lead: string): string[] {
  const lines = [
    ...steps.map((step) => `- ${printable(step)}`),
    ...(instructions?.flatMap(instructionLines) ?? [chalk.green(printable(command))]),
    ...(check_command ? ["To check it afterwards:", commandLine(check_command)] : []),
    ...caveats.map((caveat) => chalk.dim(printable(caveat))),
  ];
  return [chalk.bold(lead), ...lines.map(indented)];
}

const untriedLine = (advice: string): string => `Not tried: ${printable(advice)}`;

function brokenLines(check: Check): string[] {
  const { advice = [], report_commands = [], note, untried = [], needs_newer_server } = check;
  return [
    ...(note || needs_newer_server ? [] : [describeNoCure(check)]),
    ...advice.map(untriedLine),
    ...untried.flatMap(({ instructions = [] }) => instructions).flatMap(instructionLines),
    ...(report_commands.length > 0 ? ["To report it, make the smallest case and a bundle:"] : []),
    ...report_commands.map((command) => `  ${printable(command)}`),
  ];
}

function warningLines(check: Check): string[] {
  const noticeable = noticeableWarnings(check.findings).slice(0, MAX_FINDINGS);
  const advice = new Set(check.optional_fix ? [] : noticeable.flatMap(({ next }) => next ?? []));
  return [
    ...noticeable.flatMap((finding) => findingLines(finding, check, "Warning: ")),
    ...[...advice].map(untriedLine),
  ];
}

function detailLines(check: Check): string[] {
  const { verdict, abilities, note, baseline } = check;
  const noted = note ? [printable(note)] : [];
  const body = {
    works: () => [...noted, ...warningLines(check)],
    fixable: () => [...listCauses(check), ...noted],
    broken: () => [...listCauses(check), ...noted, ...brokenLines(check)],
  };
  return [
    ...describeAbilities(abilities).map(printable),
    ...body[verdict](),
    ...(baseline ? [BASELINE_WORDS[baseline]] : []),
  ];
}

/** Where no one cure serves all, each stands with its subjects. */
function ownFixLines({ fix, partial_fix, optional_fix }: Check): string[] {
  const whole = fix ?? optional_fix;
  if (whole) return fixLines(whole, "Fix:");
  return partial_fix ? fixLines(partial_fix, "For its other faults:") : [];
}

const nameOf = ({ subject, similar = [] }: Check): string =>
  printable(subject) + (similar.length > 0 ? ` and ${similar.length} more like it` : "");

/** The cure comes last, after the `closing` lines, so that it stays on the screen. */
export function diagnosisLines({ checks, fix, notes }: Diagnosis, closing: string[] = []): string[] {
  const described = checks.map((check) => ({
    name: nameOf(check),
    verdict: VERDICT_COLOURS[check.verdict](check.verdict.padEnd(7)),
    condition: check.condition ? `, ${printable(check.condition)}` : "",
    details: [...detailLines(check), ...(fix ? [] : ownFixLines(check))].map(indented),
  }));
  // Subjects of which all the same is to be said share their lines.
  const groups = groupBy(described, ({ name, ...said }) => JSON.stringify(said));
  const blocks = [...groups.values()].flatMap((group) => {
    const { verdict, condition, details = [] } = group[0] ?? {};
    const names = group.map(({ name }) => name).join(", ");
    return [`${verdict} ${chalk.bold(names)}${condition}`, ...details, ""];
  });
  const footer = [...describeTrials(checks), ...notes.map(printable)];
  const cure = fix ? ["", ...fixLines(fix, `${printable(nameCure(fix, checks))}:`)] : [];
  return [...blocks, ...footer.map((line) => chalk.dim(line)), ...closing, ...cure];
}
