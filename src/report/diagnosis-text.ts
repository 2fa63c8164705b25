// The doctor's verdicts, for the terminal.
import chalk from "chalk";
import type { Check, Diagnosis, Fix } from "../core/diagnosis.js";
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
  return `${chalk.cyan(`[${layer}]`)} ${printable(message + known)}`;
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

function brokenLines({ tried, partial_fix, advice = [], report_commands = [], note }: Check): string[] {
  const effort =
    tried.length > 0
      ? `Nothing cured it. ${plural(tried.length, "change")} did not help.`
      : "No change is known that could cure it.";
  return [
    ...(note ? [] : [effort]),
    ...advice.map((text) => `Not tried: ${printable(text)}`),
    ...(partial_fix ? fixLines(partial_fix, "For its other faults:") : []),
    ...(report_commands.length > 0 ? ["To report it, make the smallest case and a bundle:"] : []),
    ...report_commands.map((command) => `  ${printable(command)}`),
  ];
}

/** A warning about a whole conversation can be made an error, and then a cure is searched for. */
function warningLines({ findings }: Check): string[] {
  const curable = findings.filter(({ rule }) =>
    ["call-id-altered", "reasoning-dropped", "cache-lost", "output-cut"].includes(rule),
  );
  return curable
    .slice(0, MAX_FINDINGS)
    .flatMap((finding) => [
      `Warning: ${describeFinding(finding)}`,
      chalk.dim(
        `${printable(finding.next ?? "")} With --rule ${finding.rule}=error, doctor searches for a cure.`,
      ),
    ]);
}

function detailLines(check: Check): string[] {
  const { verdict, fix, note } = check;
  const noted = note ? [printable(note)] : [];
  if (verdict === "works") return [...noted, ...warningLines(check)];
  return [...listCauses(check), ...noted, ...(fix ? fixLines(fix, "Fix:") : brokenLines(check))];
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
  const verified = new Set(checks.flatMap(({ fix, partial_fix }) => (fix ?? partial_fix)?.verified_on ?? []));
  const footer = [...[...verified].map((where) => VERIFIED[where]), ...notes.map(printable)];
  return [...blocks, ...footer.map((line) => chalk.dim(line))];
}
