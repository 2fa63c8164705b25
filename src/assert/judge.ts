import type { Detail } from "../core/detail.js";
import { type Attempt, attemptName, type Observation, type Observed } from "../core/observation.js";
import { toMessage } from "../core/reply.js";
import type { AttemptResult, Finding, Result } from "../core/result.js";
import type { Subject } from "../core/subject.js";
import type { Registry } from "../formats/registry.js";
import { stringifyJson } from "../util/json.js";
import { findMisreading, readWrittenIds } from "./as-written.js";
import { findLayout } from "./audit/layout.js";
import { passRate } from "./choices.js";
import { Conversations, type ConversationTurn } from "./conversations.js";
import { EarlierReasoning } from "./earlier-reasoning.js";
import { type Found, faultsToKeep, type Levels, runRules } from "./findings.js";
import { resolveExpectation } from "./fitting.js";
import { buildRuleContext, type RuleContext } from "./rule-context.js";
import { propertiesOf } from "./rules/index.js";
import { decideStatus } from "./status.js";
import { measureUsage } from "./usage.js";

function attemptResult(context: RuleContext, first: RuleContext): AttemptResult {
  const { attempt } = context;
  const { reply, raw, failure } = attempt;
  const expected =
    context !== first && (context.subject.matching || context.observed.live)
      ? resolveExpectation(context)
      : undefined;
  return {
    mode: attemptName(attempt),
    reply: reply && toMessage(reply),
    finish_reason: reply?.finishReason ?? null,
    raw: raw === first.attempt.raw ? undefined : (raw ?? null),
    error: failure,
    expected,
  };
}

/** Rendering is slow, so a long recording gets it only where its prompt has lost something. */
function chooseTemplateToRender(context: RuleContext | undefined, findings: Finding[]): string | undefined {
  if (context?.attempt.prompt === undefined || !context.history.some(({ role }) => role === "assistant"))
    return undefined;
  const hasLoss = findings.some(
    ({ rule, severity }) => severity === "error" && propertiesOf(rule).findsPromptLoss,
  );
  return hasLoss || context.observed.author === "script" ? context.observed.template : undefined;
}

/** Only a report reads the layout, so the template is rendered at the first read. */
function withLayout(detail: Detail, template: string | undefined): Detail {
  if (template === undefined) return detail;
  let rendered: Pick<Detail, "layout"> | undefined;
  return {
    ...detail,
    get layout() {
      rendered ??= { layout: findLayout(detail.request, template) };
      return rendered.layout;
    },
  };
}

function collectDetail({ api, request, native }: Subject, contexts: readonly RuleContext[]): Detail {
  return {
    api,
    request,
    native,
    prompt: contexts[0]?.attempt.prompt,
    readings: contexts.map(({ attempt, reading }, index) => {
      if (index === 0) return { calls: reading?.reply.calls };
      return attempt.raw === contexts[0]?.attempt.raw
        ? null
        : { spans: reading?.spans, calls: reading?.reply.calls };
    }),
    streams: contexts.map(({ attempt }) => attempt.steps ?? null),
  };
}

/** The result of a subject that was not run. */
export function unjudged(
  subject: Pick<Subject, "id" | "title" | "tags" | "source" | "file" | "format" | "output">,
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

/** A conversation goes on from the reply that the client got. */
const asDelivered = ({ attempt, subject: { repairedReply: reply } }: RuleContext): Attempt =>
  reply ? { ...attempt, reply, failure: undefined } : attempt;

/** Broken arguments spoil later turns even where a token limit excuses them. */
const findFirstFault = (findings: Finding[]): Finding | undefined =>
  findings.find(({ severity }) => severity === "error") ??
  findings.find(({ rule }) => rule === "arguments-invalid-json");

/** Turns observations into results. It remembers exchanges, to follow a fault through a conversation. */
export class Judge {
  readonly #conversations: Conversations;
  readonly #earlierReasoning = new EarlierReasoning();

  constructor(
    readonly formats: Registry,
    readonly levels: Levels = new Map(),
    /** A live model's poor choices are errors. */
    readonly strict = false,
    rememberedReplies?: number,
  ) {
    this.#conversations = new Conversations(rememberedReplies);
  }

  judge(subject: Subject, target: string, observation: Observation): Result {
    if ("skipped" in observation) return unjudged(subject, target, "skip", observation.skipped);
    const contexts = this.#buildContexts(subject, observation);
    const [first] = contexts;
    const turn = first && observation === subject.recorded ? this.#placeInConversation(first) : undefined;
    const judged = observation.author === "script" ? this.#asPromoted(subject) : subject;
    const judging = { subject: judged, observed: observation, levels: this.levels, strict: this.strict };
    const findings = runRules(contexts, judging).map((found) => this.#traced(found, turn));
    if (turn && first) {
      turn.fault = findFirstFault(findings)?.rule;
      turn.misreading = subject.repairedReply ? undefined : findMisreading(first, findings);
    }
    const attempts = contexts.map((context) => attemptResult(context, first ?? context));
    const wanted = first ? (resolveExpectation(first) ?? first.reference) : subject.expect;
    const expected = observation.requestOnly ? undefined : wanted;
    const modes = attempts.map(({ mode }) => mode);
    const rate = observation.live ? passRate(modes, findings) : undefined;
    return {
      ...unjudged(subject, target, "skip"),
      conversation: turn?.conversation.id,
      turn: turn?.number,
      usage: turn && first && measureUsage(first),
      format: first?.format?.id ?? null,
      findings,
      raw: first?.attempt.raw ?? null,
      spans: first?.reading?.spans,
      expected,
      expected_from: expected && (subject.expect ? "case" : "reference"),
      reply: attempts[0]?.reply ?? null,
      attempts,
      rate,
      detail: withLayout(collectDetail(subject, contexts), chooseTemplateToRender(first, findings)),
      ...decideStatus(subject, observation, findings, rate),
    };
  }

  #buildContexts(subject: Subject, observed: Observed): RuleContext[] {
    return observed.attempts.map((attempt) => buildRuleContext(subject, observed, attempt, this.formats));
  }

  /** It also adds to the context what the earlier exchanges show. */
  #placeInConversation(context: RuleContext): ConversationTurn {
    const { subject, history, attempt } = context;
    const link = this.#conversations.add(subject, asDelivered(context), history, readWrittenIds(context));
    context.previous = link.previous;
    if (attempt.reply) context.repeatsReasoning = this.#earlierReasoning.add(history, attempt.reply);
    return link.turn;
  }

  /** An exchange that is replayed is held to its faults, as its promoted case would be. */
  #asPromoted(subject: Subject): Subject {
    const { recorded: observed } = subject;
    if (!observed) return subject;
    const contexts = this.#buildContexts(subject, observed);
    const findings = runRules(contexts, { subject, observed, levels: this.levels, strict: false });
    return { ...subject, promotedFor: faultsToKeep(findings).map(({ rule }) => rule) };
  }

  /** A fault in a request comes from the reply that brought it in, or repeats that of an earlier request. */
  #traced(
    { stemsFrom, failsAnyCase, recurs, standsAlone, ...finding }: Found,
    turn: ConversationTurn | undefined,
  ): Finding {
    if (!turn || finding.caused_by) return finding;
    const origin = stemsFrom && this.#conversations.origin(stemsFrom);
    if (origin?.fault) return { ...finding, caused_by: { case: origin.exchange, rule: origin.fault } };
    // How a server renders requests and frames another API is as much the same in every turn.
    const habit =
      recurs ||
      finding.rule === "prompt-mismatch" ||
      (finding.rule === "endpoint-dialect" && finding.severity === "warning");
    if (finding.layer !== "client" && finding.layer !== "template" && !habit) return finding;
    const key = stringifyJson([finding.fingerprint, recurs ? null : finding.params]);
    const caused_by = turn.conversation.firstSeen.get(key);
    if (!caused_by) turn.conversation.firstSeen.set(key, { case: turn.exchange, rule: finding.rule });
    return { ...finding, caused_by };
  }
}
