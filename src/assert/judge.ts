import type { Registry } from "../formats/registry.js";
import { stringifyJson } from "../model/json.js";
import type { Attempt, Observation, Observed } from "../model/observation.js";
import { toMessage } from "../model/reply.js";
import type { AttemptResult, Finding, Result } from "../model/result.js";
import type { Subject } from "../model/subject.js";
import { RULES } from "./rules/index.js";
import { type Trial, trialOf } from "./trial.js";

/** These fail a scripted case whichever layer they blame. */
const ALWAYS_COUNTED = ["expectation", "server-error", "stream-error"];

function weigh(finding: Finding, subject: Subject, observed: Observed): Finding {
  if (subject.expectedFindings.includes(finding.rule))
    return { ...finding, severity: "warning", expected: true };
  // A script tests a parser. What is wrong with the script, the request or the template is beside the point.
  const besideThePoint =
    observed.author === "script" && finding.layer !== "server" && !ALWAYS_COUNTED.includes(finding.rule);
  return besideThePoint ? { ...finding, severity: "warning" } : finding;
}

function findingsOf(subject: Subject, observed: Observed, trials: Trial[]): Finding[] {
  const merged = new Map<string, Finding & { attempts: string[] }>();
  for (const rule of RULES)
    for (const trial of trials.filter(({ attempt }) => !attempt.aborted))
      for (const verdict of rule.check(trial, trials)) {
        const key = stringifyJson([rule.id, verdict.message, verdict.evidence.differences]);
        // Advice about builds and flags is of no use to the author of a plug-in.
        const next = observed.parser === "plug-in" && verdict.layer === "server" ? undefined : verdict.next;
        const finding = merged.get(key) ?? { rule: rule.id, ...verdict, next, attempts: [] };
        finding.attempts.push(trial.attempt.mode);
        merged.set(key, finding);
      }
  const findings = [...merged.values()].map((finding) => weigh(finding, subject, observed));
  for (const rule of subject.expectedFindings)
    if (!findings.some((finding) => finding.rule === rule)) {
      const message = `The case should draw ${rule}, and does not.`;
      findings.push({ rule: "expectation", severity: "error", layer: "unknown", message, evidence: {} });
    }
  return findings;
}

function attemptResult({ mode, reply, raw, failure }: Attempt, resultRaw: string | undefined): AttemptResult {
  return {
    mode,
    reply: reply && toMessage(reply),
    finish_reason: reply?.finishReason ?? null,
    raw: raw === resultRaw ? undefined : (raw ?? null),
    error: failure,
  };
}

function verdictOf({ refusal, attempts, note }: Observed, findings: Finding[]): Partial<Result> {
  const failed = findings.some(({ severity }) => severity === "error");
  if (refusal) {
    if (refusal.onlyClosingLeft && !failed)
      return { status: "pass", reason: "The grammar ended the turn before the closing markers." };
    const token = refusal.token ? JSON.stringify(refusal.token) : "the end of the turn";
    const reason = `The server's grammar refused ${token} at character ${refusal.offset}.`;
    return { status: "blocked", reason, blocked_at: refusal.offset, findings: [] };
  }
  if (failed) return { status: "fail", reason: note };
  if (attempts.every(({ aborted }) => aborted))
    return { status: "skip", reason: "The reply was abandoned before its end." };
  const refused = attempts.find(({ failure }) => failure?.kind === "status")?.failure;
  if (refused && findings.length === 0)
    return {
      status: "skip",
      reason: `The server refused the request with HTTP ${refused.status}: ${refused.message}`,
    };
  return { status: "pass", reason: note };
}

/** The result of a subject that was not run. */
export function unjudged(
  subject: Subject,
  target: string,
  status: "skip" | "error",
  reason?: string,
): Result {
  const { id, title, tags, source, file, format = null, output = null } = subject;
  return {
    case: id,
    target,
    status,
    reason,
    title,
    tags,
    source,
    file,
    format,
    findings: [],
    raw: output,
    reply: null,
    attempts: [],
  };
}

export function judge(subject: Subject, target: string, observation: Observation, formats: Registry): Result {
  if ("skipped" in observation) return unjudged(subject, target, "skip", observation.skipped);
  const trials = observation.attempts.map((attempt) => trialOf(subject, observation, attempt, formats));
  const [first] = trials;
  const findings = findingsOf(subject, observation, trials);
  const attempts = observation.attempts.map((attempt) => attemptResult(attempt, first?.attempt.raw));
  const expected = subject.expect ?? first?.reference;
  return {
    ...unjudged(subject, target, "skip"),
    format: first?.format?.id ?? null,
    findings,
    raw: first?.attempt.raw ?? null,
    spans: first?.reading?.spans,
    expected,
    expected_from: expected && (subject.expect ? "case" : "reference"),
    reply: attempts[0]?.reply ?? null,
    attempts,
    ...verdictOf(observation, findings),
  };
}
