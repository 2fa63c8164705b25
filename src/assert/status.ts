// The status of a result. A pass means that something was checked.
import { type Attempt, isSetUpStatus, type Observed, type Refusal } from "../core/observation.js";
import { HOW_TO_GET_EVIDENCE } from "../core/rebuilt.js";
import type { Finding, Rate, Result } from "../core/result.js";
import type { Subject } from "../core/subject.js";
import { propertiesOf } from "./rules/index.js";

type DecidedStatus = Pick<Result, "status" | "reason" | "blocked_at"> & { findings?: Finding[] };

const PASTE_CLEARS_NOTHING =
  "The pasted text proves no fault, which clears neither your agent nor your server.";

const hasError = (findings: Finding[]): boolean => findings.some(({ severity }) => severity === "error");

function afterRefusedToken({ token, offset, onlyClosingLeft }: Refusal, findings: Finding[]): DecidedStatus {
  if (onlyClosingLeft && !hasError(findings))
    return { status: "pass", reason: "The grammar ended the turn before the closing markers." };
  const refused = token ? JSON.stringify(token) : "the end of the turn";
  // The reply is to something else than the script, but the request and the prompt are the case's own.
  const kept = findings.filter(({ rule }) => propertiesOf(rule).holdsWithoutReply);
  return {
    status: hasError(kept) ? "fail" : "blocked",
    reason: `The server's grammar refused ${refused} at character ${offset}.`,
    blocked_at: offset,
    findings: kept,
  };
}

/** Undefined where the server's error status is itself a finding that the user has let through. */
function afterErrorStatus(
  { api }: Subject,
  { attempts, engine }: Observed,
  findings: Finding[],
): DecidedStatus | undefined {
  const failure = attempts.find((attempt) => attempt.failure?.kind === "status")?.failure;
  if (!failure) return undefined;
  const { status, message } = failure;
  if (status === 404 && api !== "chat" && engine.servesOnlyChat)
    return {
      status: "error",
      reason: `${engine.title} serves only the chat API. Use a client that speaks it, or a gateway that translates.`,
    };
  // Only the classifier sees through the words that a gateway puts around an error.
  if (isSetUpStatus(status) || engine.classifyError(failure).kind === "set-up") {
    const next =
      status === 503 ? "Try again later." : "Check the client's key, address, model name and quota.";
    return { status: "error", reason: `The server answered HTTP ${status} (${message}). ${next}` };
  }
  const isJudged = ({ rule, expected }: Finding) =>
    rule === "server-error" || (rule === "request-refused" && expected);
  if (findings.some(isJudged)) return undefined;
  return { status: "skip", reason: `The server refused the request with HTTP ${status}: ${message}` };
}

const holdsNoAnswer = ({ reply }: Attempt): boolean =>
  reply?.calls.length === 0 && (reply.finishReason === "length" || !reply.content.trim());

const endedBeforeAnyText = ({ reply }: Attempt): boolean =>
  reply?.finishReason === "length" && reply.calls.length === 0 && !(reply.content + reply.reasoning).trim();

/** Why a model's replies show nothing about the server, if they do not. */
function lackOfAnswer(
  { author, attempts, requestOnly }: Observed,
  rate: Rate | undefined,
): string | undefined {
  if (attempts.every(({ aborted }) => aborted)) {
    const cause = attempts[0]?.abortCause;
    return cause
      ? `The transfer ended early, and the file does not tell which side ended it: ${cause}`
      : "The reply was abandoned before its end.";
  }
  if (rate?.passed === 0 && attempts.every(holdsNoAnswer))
    return "Every reply was empty, or was cut by a token limit before its answer. Check the server's limit and context size.";
  if (!rate && !requestOnly && author === "model" && attempts.every(endedBeforeAnyText))
    return "A token limit ended the reply before it held anything.";
  return undefined;
}

function noteOnPass(
  { promotedFor = [], guess, excuse = guess }: Subject,
  { note, parser }: Observed,
): string | undefined {
  if (excuse) return `A failure only warns here, since ${excuse}.`;
  if (parser !== "reference" || promotedFor.length === 0) return note;
  return `Only our own parser ran. It was promoted for ${promotedFor.join(", ")}: replay it with --llama-server.`;
}

/** People paste what they take for the fault, so a text that shows none is no reason to pass. */
function afterPastedText(findings: Finding[]): DecidedStatus {
  const warnings = findings.map(({ rule, message }) => `It only suggests ${rule}: ${message}`);
  return { status: "skip", reason: [PASTE_CLEARS_NOTHING, ...warnings, HOW_TO_GET_EVIDENCE].join("\n") };
}

export function decideStatus(
  subject: Subject,
  observed: Observed,
  findings: Finding[],
  rate?: Rate,
): DecidedStatus {
  const { refusal, unfinished, note } = observed;
  if (refusal) return afterRefusedToken(refusal, findings);
  if (hasError(findings)) return { status: "fail", reason: unfinished ?? note };
  if (unfinished) return { status: "error", reason: unfinished };
  const lack = lackOfAnswer(observed, rate);
  if (lack) return { status: "skip", reason: lack };
  const refused = afterErrorStatus(subject, observed, findings);
  if (refused) return refused;
  if (observed.rebuilt?.from === "pasted-text") return afterPastedText(findings);
  return { status: "pass", reason: noteOnPass(subject, observed) };
}
