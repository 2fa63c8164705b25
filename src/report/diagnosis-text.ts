// The doctor's verdicts, for the terminal.
import chalk from "chalk";
import type { Check, Diagnosis, Fix } from "../core/diagnosis.js";
import type { Finding } from "../core/result.js";
import { plural } from "../util/text.js";
import {
  BASELINE_WORDS,
  describeAbilities,
  describeDetail,
  describeTrials,
  NEEDS_NEWER_SERVER,
  nameCure,
  withKnownFault,
} from "./diagnosis-words.js";
import { howToLines, instructionLines } from "./instruction-lines.js";
import { noticeableWarnings } from "./noticeable-warnings.js";
import { printable } from "./terminal-text.js";

const VERDICT_COLOURS = { works: chalk.green, fixable: chalk.yellow, broken: chalk.red };
const MAX_FINDINGS = 3;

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

function fixLines(fix: Fix, lead: string): string[] {
  const { steps, caveats } = fix;
  return [
    chalk.bold(lead),
    ...steps.map((step) => `  - ${printable(step)}`),
    ...howToLines(fix),
    ...caveats.map((caveat) => `  ${chalk.dim(printable(caveat))}`),
  ];
}

const untriedLine = (advice: string): string => `Not tried: ${printable(advice)}`;

function brokenLines({
  tried,
  advice = [],
  report_commands = [],
  note,
  untried,
  needs_newer_server,
}: Check): string[] {
  const effort =
    tried.length > 0
      ? `Nothing cured it. ${plural(tried.length, "change")} did not help.`
      : "No change is known that could cure it.";
  return [
    ...(note || needs_newer_server
      ? []
      : [untried ? "Its cure cannot be tried with only an address." : effort]),
    ...advice.map(untriedLine),
    ...instructionLines(untried?.flatMap(({ instructions = [] }) => instructions) ?? []),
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
    ...describeAbilities(abilities),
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
  // Subjects of which all the same is to be said share their lines.
  const groups = new Map<
    string,
    { verdict: Check["verdict"]; condition: string; names: string[]; details: string[] }
  >();
  for (const check of checks) {
    const details = [...detailLines(check), ...(fix ? [] : ownFixLines(check))];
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
  const cure = fix ? ["", ...fixLines(fix, `${printable(nameCure(fix, checks))}:`)] : [];
  return [...blocks, ...footer.map((line) => chalk.dim(line)), ...closing, ...cure];
}
