// The doctor's verdicts, for the terminal.
import chalk from "chalk";
import { type Check, type Diagnosis, type Fix, WARNINGS_TO_CURE } from "../core/diagnosis.js";
import type { Finding } from "../core/result.js";
import { plural } from "../util/text.js";
import { printable } from "./terminal-text.js";

const VERDICT_COLOURS = { works: chalk.green, fixable: chalk.yellow, broken: chalk.red };
const MAX_FINDINGS = 3;

const VERIFIED = {
  puppet:
    "Each fix was tried on your binary with a scripted model: the failing request gave its call, and what passed still passes. That cannot show what your model writes under a changed prompt.",
  live: "Each fix was tried on the live model, which may answer otherwise another time.",
};

function describeFinding({ layer, message, remedies = [] }: Finding): string {
  const { known_as, gone_by } = remedies.find(({ params }) => params?.known_as)?.params ?? {};
  const known = known_as ? ` Known as ${known_as}${gone_by ? `, gone by ${gone_by}` : ""}.` : "";
  // A server's own message may lack its full stop.
  const stop = known && !/[.!?]$/.test(message) ? "." : "";
  return `${chalk.cyan(`[${layer}]`)} ${printable(message + stop + known)}`;
}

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

function brokenLines({ tried, partial_fix, advice = [], report_commands = [], note }: Check): string[] {
  const effort =
    tried.length > 0
      ? `Nothing cured it. ${plural(tried.length, "change")} did not help.`
      : "No change is known that could cure it.";
  return [
    ...(note ? [] : [effort]),
    ...advice.map(untriedLine),
    ...(partial_fix ? fixLines(partial_fix, "For its other faults:") : []),
    ...(report_commands.length > 0 ? ["To report it, make the smallest case and a bundle:"] : []),
    ...report_commands.map((command) => `  ${printable(command)}`),
  ];
}

/** Warnings that an agent's user would not notice stay in the JSON. */
function warningLines({ findings, optional_fix }: Check): string[] {
  const noticeable = findings.filter(({ rule }) => WARNINGS_TO_CURE.includes(rule)).slice(0, MAX_FINDINGS);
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
  const groups = new Map<string, { verdict: Check["verdict"]; names: string[]; details: string[] }>();
  for (const check of checks) {
    const details = detailLines(check);
    const key = [check.verdict, ...details].join("\n");
    const group = groups.get(key) ?? { verdict: check.verdict, names: [], details };
    group.names.push(nameOf(check));
    groups.set(key, group);
  }
  const blocks = [...groups.values()].flatMap(({ verdict, names, details }) => [
    `${VERDICT_COLOURS[verdict](verdict.padEnd(7))} ${chalk.bold(names.join(", "))}`,
    ...details.map((line) => `  ${line}`),
    "",
  ]);
  const verified = new Set(
    checks.flatMap((check) => (check.fix ?? check.partial_fix ?? check.optional_fix)?.verified_on ?? []),
  );
  const footer = [...[...verified].map((where) => VERIFIED[where]), ...notes.map(printable)];
  return [...blocks, ...footer.map((line) => chalk.dim(line))];
}
