import type { Registry } from "../formats/registry.js";

import { modeOf, type Observation, type Observed } from "../model/observation.js";
import { toMessage } from "../model/reply.js";
import type { AttemptResult, Finding, Result } from "../model/result.js";
import type { Subject } from "../model/subject.js";
import { passRate } from "./choices.js";
import { Conversations, type Turn } from "./conversations.js";
import { detailOf } from "./detail.js";
import { type Found, findingsOf, type Levels } from "./findings.js";
import { expectationOfTrial } from "./fitting.js";
import { REQUEST_RULES } from "./rules/index.js";
import { type Trial, trialOf } from "./trial.js";

function attemptResult(trial: Trial, first: Trial): AttemptResult {
  const { attempt } = trial;
  const { reply, raw, failure } = attempt;
  const expected =
    trial !== first && (trial.subject.matching || trial.observed.live)
      ? expectationOfTrial(trial)
      : undefined;
  return {
    mode: modeOf(attempt),
    reply: reply && toMessage(reply),
    finish_reason: reply?.finishReason ?? null,
    raw: raw === first.attempt.raw ? undefined : (raw ?? null),
    error: failure,
    expected,
  };
}

function verdictOf({ refusal, attempts, note, unfinished }: Observed, findings: Finding[]): Partial<Result> {
  const failed = findings.some(({ severity }) => severity === "error");
  if (refusal) {
    if (refusal.onlyClosingLeft && !failed)
      return { status: "pass", reason: "The grammar ended the turn before the closing markers." };
    const token = refusal.token ? JSON.stringify(refusal.token) : "the end of the turn";
    const reason = `The server's grammar refused ${token} at character ${refusal.offset}.`;
    // The reply is to something else than the script, but the request and the prompt are the case's own.
    const kept = findings.filter(({ rule }) => REQUEST_RULES.some(({ id }) => id === rule));
    return { status: "blocked", reason, blocked_at: refusal.offset, findings: kept };
  }
  if (failed) return { status: "fail", reason: unfinished ?? note };
  if (unfinished) return { status: "error", reason: unfinished };
  if (attempts.every(({ aborted }) => aborted))
    return { status: "skip", reason: "The reply was abandoned before its end." };
  const refused = attempts.find(({ failure }) => failure?.kind === "status")?.failure;
  if (refused && !findings.some(({ rule }) => rule === "server-error"))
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

/** Turns observations into results. It remembers exchanges, to follow a fault through a conversation. */
export class Judge {
  readonly #conversations = new Conversations();

  constructor(
    readonly formats: Registry,
    readonly levels: Levels = new Map(),
    /** A live model's poor choices are errors. */
    readonly strict = false,
  ) {}

  judge(subject: Subject, target: string, observation: Observation): Result {
    if ("skipped" in observation) return unjudged(subject, target, "skip", observation.skipped);
    const trials = observation.attempts.map((attempt) =>
      trialOf(subject, observation, attempt, this.formats),
    );
    const [first] = trials;
    const link =
      first && observation === subject.recorded
        ? this.#conversations.add(subject, first.attempt, first.history)
        : undefined;
    if (first) first.previous = link?.previous;
    const findings = findingsOf(subject, observation, trials, this.levels, this.strict).map((found) =>
      this.#traced(found, link?.turn),
    );
    if (link)
      link.turn.fault = (
        findings.find(({ severity }) => severity === "error") ??
        findings.find(({ rule }) => rule === "arguments-invalid-json")
      )?.rule;
    const attempts = trials.map((trial) => attemptResult(trial, first ?? trial));
    const expected = first ? (expectationOfTrial(first) ?? first.reference) : subject.expect;
    return {
      ...unjudged(subject, target, "skip"),
      conversation: link?.turn.conversation.id,
      turn: link?.turn.number,
      format: first?.format?.id ?? null,
      findings,
      raw: first?.attempt.raw ?? null,
      spans: first?.reading?.spans,
      expected,
      expected_from: expected && (subject.expect ? "case" : "reference"),
      reply: attempts[0]?.reply ?? null,
      attempts,
      rate: observation.live
        ? passRate(
            attempts.map(({ mode }) => mode),
            findings,
          )
        : undefined,
      detail: detailOf(subject, trials),
      ...verdictOf(observation, findings),
    };
  }

  /** A fault in a request comes from the reply that brought it in, or repeats that of an earlier request. */
  #traced({ stemsFrom, ...finding }: Found, turn: Turn | undefined): Finding {
    if (!turn || finding.caused_by) return finding;
    const origin = stemsFrom && this.#conversations.origin(stemsFrom);
    if (origin?.fault) return { ...finding, caused_by: { case: origin.exchange, rule: origin.fault } };
    // How a server renders requests and frames another API is as much the same in every turn.
    const habit =
      finding.rule === "prompt-mismatch" ||
      (finding.rule === "endpoint-dialect" && finding.severity === "warning");
    if (finding.layer !== "client" && finding.layer !== "template" && !habit) return finding;
    const key = `${finding.rule} ${finding.message}`;
    const caused_by = turn.conversation.firstSeen.get(key);
    if (!caused_by) turn.conversation.firstSeen.set(key, { case: turn.exchange, rule: finding.rule });
    return { ...finding, caused_by };
  }
}
