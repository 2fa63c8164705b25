// Runs the rules on a result's attempts, and weighs what they find.
import { stringifyJson } from "../model/json.js";
import { modeOf, type Observed } from "../model/observation.js";
import type { ToolCall } from "../model/reply.js";
import type { Finding, Severity } from "../model/result.js";
import type { Subject } from "../model/subject.js";
import { isChoice } from "./choices.js";
import { CAUSES, RULES } from "./rules/index.js";
import type { Trial } from "./trial.js";

/** Rules that the user has switched off or down. */
export type Levels = ReadonlyMap<string, "off" | "warning">;

export type Found = Finding & { stemsFrom?: ToolCall };

/** These count whichever layer they blame, and whatever they follow from. */
const ALWAYS_COUNTED = ["expectation", "server-error", "stream-error"];
/** One cause can show in hundreds of places in a long history. */
const MAX_PER_RULE = 5;

function severityOf({ rule, layer, severity }: Finding, { author }: Observed): Severity {
  // A script tests a parser. What is wrong with the script, the request or the template is beside the point.
  const besideThePoint = author === "script" && layer !== "server" && !ALWAYS_COUNTED.includes(rule);
  return besideThePoint ? "warning" : severity;
}

function collect(observed: Observed, trials: Trial[]): Found[] {
  const merged = new Map<string, Found & { attempts: string[] }>();
  for (const rule of RULES)
    for (const trial of trials.filter(({ attempt }) => !attempt.aborted))
      for (const verdict of rule.check(trial, trials).slice(0, MAX_PER_RULE)) {
        const key = stringifyJson([rule.id, verdict.message, verdict.evidence.differences]);
        // Advice about builds and flags is of no use to the author of a plug-in.
        const next = observed.parser === "plug-in" && verdict.layer === "server" ? undefined : verdict.next;
        const finding = merged.get(key) ?? { rule: rule.id, ...verdict, next, attempts: [] };
        const mode = modeOf(trial.attempt);
        if (!finding.attempts.includes(mode)) finding.attempts.push(mode);
        merged.set(key, finding);
      }
  return [...merged.values()];
}

/** A consequence is folded only under a cause that is at least as grave, and that can explain its layer. */
function causeAmong(findings: Found[], effect: Found): Found | undefined {
  return findings.find(
    (cause) =>
      CAUSES.get(effect.rule)?.includes(cause.rule) &&
      (cause.severity === "error" || effect.severity === "warning") &&
      (cause.layer === effect.layer || effect.layer !== "server"),
  );
}

export function findingsOf(
  subject: Subject,
  observed: Observed,
  trials: Trial[],
  levels: Levels,
  strict = false,
): Found[] {
  const found = collect(observed, trials);
  const undrawn = subject.expectedFindings.filter((rule) => !found.some((finding) => finding.rule === rule));
  for (const rule of undrawn)
    found.push({
      rule: "expectation",
      severity: "error",
      layer: "unknown",
      message: `The case should draw ${rule}, and does not.`,
      evidence: {},
    });
  for (const finding of found) {
    const cause = causeAmong(found, finding);
    if (cause) finding.caused_by = { case: subject.id, rule: cause.rule };
  }
  // What is said of a rule also holds for the consequences of its findings.
  const ruleBehind = ({ rule, caused_by }: Found): string[] =>
    caused_by && !ALWAYS_COUNTED.includes(rule) ? [rule, caused_by.rule] : [rule];
  const weighed = found
    .filter((finding) => !ruleBehind(finding).some((rule) => levels.get(rule) === "off"))
    .map((finding): Found => {
      const rules = ruleBehind(finding);
      if (rules.some((rule) => subject.expectedFindings.includes(rule)))
        return { ...finding, severity: "warning", expected: true };
      const cause = found.find(({ rule }) => rule === finding.caused_by?.rule) ?? finding;
      const choice = observed.live && finding.severity === "error" && isChoice(finding) && isChoice(cause);
      const lenient = rules.some((rule) => levels.has(rule)) || (choice && !strict);
      return {
        ...finding,
        choice: choice || undefined,
        severity: lenient ? "warning" : severityOf(finding, observed),
      };
    });
  return weighed.map((finding) => {
    const cause = weighed.find(({ rule }) => rule === finding.caused_by?.rule);
    const stands = cause && (cause.severity === "error" || finding.severity === "warning");
    return stands ? finding : { ...finding, caused_by: undefined };
  });
}
