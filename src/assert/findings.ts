// Runs the rules on a result's attempts, and weighs what they find.
import { defineFault } from "../core/fault.js";
import { attemptName, type Observed } from "../core/observation.js";
import type { Finding, Level, Severity } from "../core/result.js";
import type { Subject } from "../core/subject.js";
import { stringifyJson } from "../util/json.js";
import { isChoice } from "./choices.js";
import { writeFingerprint } from "./fingerprint.js";
import { withKnownFault } from "./known-faults.js";
import { fitRulesToGaps } from "./rebuilt-rules.js";
import type { Rule, RuleContext, Verdict } from "./rule-context.js";
import { CAUSES, propertiesOf, RULES } from "./rules/index.js";
import { withoutApplied } from "./rules/proxy-advice.js";
import { error } from "./rules/verdict.js";

/** Rules that the user has switched off, down or up. `on` undoes a case's own setting. */
export type Levels = ReadonlyMap<string, Level | "on">;

export type Found = Finding & Pick<Verdict, "stemsFrom" | "failsAnyCase" | "recurs" | "standsAlone">;

/** One cause can show in hundreds of places in a long history. */
const MAX_PER_RULE = 5;

const errorsFirst = (verdicts: Verdict[]): Verdict[] =>
  verdicts.toSorted(
    (a, b) =>
      a.severity.localeCompare(b.severity) || Number(b.failsAnyCase ?? 0) - Number(a.failsAnyCase ?? 0),
  );

const ruleNotTriggered = defineFault(
  "rule-not-triggered",
  ({ rule }: { rule: string }) => `The case should trigger ${rule}, and does not.`,
  ["rule"],
);

function worded(rule: string, { fault, advice, severity, layer, ...rest }: Verdict): Found {
  const { code, params, message } = fault;
  return {
    rule,
    severity,
    layer,
    code,
    params,
    message,
    ...rest,
    remedies: advice.map(({ text, ...remedy }) => remedy),
    next: advice.map(({ text }) => text).join(" ") || undefined,
    fingerprint: writeFingerprint(rule, layer, fault),
  };
}

function withFittingAdvice(rule: string, verdict: Verdict, context: RuleContext): Verdict {
  // Advice about builds and flags is of no use to the author of a plug-in.
  const isPlugIns = context.observed.parser === "plug-in" && verdict.layer === "server";
  const known = withKnownFault(rule, isPlugIns ? { ...verdict, advice: [] } : verdict, context);
  return { ...known, advice: withoutApplied(known.advice, context) };
}

/** A fault that several attempts show is one finding. */
function collect(rules: readonly Rule[], contexts: RuleContext[]): Found[] {
  const merged = new Map<string, Found & { attempts: string[] }>();
  for (const { id, check, judgesAbandoned } of rules)
    for (const context of contexts.filter(({ attempt }) => !attempt.aborted || judgesAbandoned))
      for (const verdict of errorsFirst(check(context, contexts)).slice(0, MAX_PER_RULE)) {
        const key = stringifyJson([
          id,
          verdict.fault.code,
          verdict.fault.params,
          verdict.evidence.differences,
        ]);
        const finding = merged.get(key) ?? {
          ...worded(id, withFittingAdvice(id, verdict, context)),
          attempts: [],
        };
        const mode = attemptName(context.attempt);
        if (!finding.attempts.includes(mode)) finding.attempts.push(mode);
        merged.set(key, finding);
      }
  return [...merged.values()];
}

function unmetExpectations(expectedRules: string[], found: Found[]): Found[] {
  const triggered = found.map(({ rule }) => rule);
  return expectedRules
    .filter((rule) => !triggered.includes(rule))
    .map((rule) => worded("expectation", error(ruleNotTriggered({ rule }), ["unknown", []])));
}

/** A consequence is folded only under a cause that is at least as grave, and that can explain its layer. */
function causeAmong(findings: Found[], effect: Found): Found | undefined {
  if (effect.standsAlone) return undefined;
  return findings.find(
    (cause) =>
      CAUSES.get(effect.rule)?.includes(cause.rule) &&
      (cause.severity === "error" || effect.severity === "warning") &&
      (cause.layer === effect.layer || effect.layer !== "server"),
  );
}

/** A script tests a parser. What else is wrong with it is beside the point, unless the case is there for that. */
function ownSeverity(finding: Found, ids: string[], subject: Subject, observed: Observed): Severity {
  const testsParser = observed.author === "script" && !observed.requestOnly;
  if (subject.excuse || (testsParser && subject.guess)) return "warning";
  const counts =
    finding.layer === "server" ||
    finding.failsAnyCase ||
    propertiesOf(finding.rule).alwaysCounts ||
    ids.some((id) => subject.promotedFor?.includes(id));
  return testsParser && !counts ? "warning" : finding.severity;
}

/** The finding with its final severity, or undefined if it is switched off. */
function weigh(
  finding: Found,
  cause: Found | undefined,
  { subject, observed, levels, strict }: Judging,
): Found | undefined {
  // What is said of a rule also holds for the consequences of its findings.
  const inherits = cause && !propertiesOf(finding.rule).alwaysCounts;
  const ids = inherits ? [finding.rule, cause.rule] : [finding.rule];
  const settings = ids.map((id) => levels.get(id) ?? subject.levels?.[id]);
  const level = settings.includes("off")
    ? "off"
    : settings.find((set) => set === "warning" || set === "error");
  if (level === "off") return undefined;
  if (ids.some((id) => subject.expectedFindings.includes(id)))
    return { ...finding, severity: "warning", expected: true };

  const choice =
    observed.live && finding.severity === "error" && isChoice(finding) && isChoice(cause ?? finding);
  const severity = level ?? (choice && !strict ? "warning" : ownSeverity(finding, ids, subject, observed));
  return {
    ...finding,
    choice: choice || undefined,
    severity,
    caused_by: cause ? { case: subject.id, rule: cause.rule } : finding.caused_by,
  };
}

/** An error is not folded under a cause that has become a warning, or is gone. */
function withStandingCause(finding: Found, weighed: Found[], subject: Subject): Found {
  if (finding.caused_by?.case !== subject.id) return finding;
  const cause = weighed.find(({ rule }) => rule === finding.caused_by?.rule);
  const stands = cause && (cause.severity === "error" || finding.severity === "warning");
  return stands ? finding : { ...finding, caused_by: undefined };
}

/** An error is never folded under a warning, but it is listed after one that may be its cause. */
function withPossibleEffects(finding: Found, findings: Found[]): Found {
  if (finding.severity === "error") return finding;
  const effects = findings
    .filter(({ severity, rule }) => severity === "error" && CAUSES.get(rule)?.includes(finding.rule))
    .map(({ rule }) => rule);
  return effects.length > 0 ? { ...finding, may_cause: [...new Set(effects)] } : finding;
}

export interface Judging {
  subject: Subject;
  observed: Observed;
  levels: Levels;
  /** A live model's poor choices are errors. */
  strict: boolean;
}

export function runRules(contexts: RuleContext[], judging: Judging): Found[] {
  const { subject, observed } = judging;
  const rules = observed.requestOnly ? RULES.filter(({ needsNoOutput }) => needsNoOutput) : RULES;
  const triggered = collect(
    observed.rebuilt ? fitRulesToGaps(rules, observed.rebuilt.lacks) : rules,
    contexts,
  );
  const expectedRules = subject.expectedFindings.filter((id) => rules.some((rule) => rule.id === id));
  const found = [...triggered, ...unmetExpectations(expectedRules, triggered)];
  const weighed = found.flatMap((finding) => weigh(finding, causeAmong(found, finding), judging) ?? []);
  return weighed.map((finding) => withPossibleEffects(withStandingCause(finding, weighed, subject), weighed));
}

/**
 * The faults for which a replay of an exchange must keep failing. Where the server has one, that is the reason for the
 * replay, and a build without it should pass, whatever else is wrong.
 */
export function faultsToKeep(findings: Finding[]): Finding[] {
  const faults = findings.filter(({ severity, caused_by }) => severity === "error" && !caused_by);
  const ofServer = faults.filter(({ layer }) => layer === "server");
  return ofServer.length > 0 ? ofServer : faults;
}
