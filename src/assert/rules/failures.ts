// Errors that a server gave in place of a reply, or in the middle of one.
import { lossesOf } from "../../apis/dialects.js";
import { quote } from "../../model/quote.js";
import { conversationLack } from "../../model/request.js";
import type { Layer } from "../../model/result.js";
import { clip } from "../../model/text.js";
import type { ServerError } from "../server-errors.js";
import { findStrayCall } from "../stray-calls.js";
import type { Rule, Trial, Verdict } from "../trial.js";
import { howToSettle, MINIMIZE_AND_BISECT } from "./advice.js";
import { REQUEST_FAULTS } from "./requests.js";

type Blame = [layer: Layer, next: string];

const SERVER_FAULT: Blame = ["server", MINIMIZE_AND_BISECT];
const SEE_LOG = "See the server's own log.";
const UNREADABLE_REQUEST: Blame = [
  "client",
  "The server could not read the request. Check the messages and tools that the client sends.",
];

function blameTemplate({ subject, attempt, history }: Trial, { kind, gist }: ServerError): Blame {
  const reordering =
    kind === "template-refusal" &&
    lossesOf(subject).find(
      ({ reorders, showsIn }) => reorders && (!attempt.converted || showsIn(attempt.converted)),
    );
  if (reordering)
    return ["unknown", `The template refused this request, perhaps because the server ${reordering.what}.`];
  const repeatsRole = history.some(({ role }, at) => role !== "tool" && role === history[at + 1]?.role);
  if (subject.api === "chat" && /must alternate/.test(gist) && repeatsRole)
    return ["client", "This model's template does not take two messages of one role in a row. Join them."];
  if (kind === "template-refusal")
    return ["template", "The template refused this request. Its message says what it needs."];
  return [
    "unknown",
    "The template is faulty, or this build's Jinja engine lacks something that it uses. Compare builds.",
  ];
}

function blameParse(trial: Trial, { quotedOutput = "" }: ServerError): Blame {
  const { reading, cut } = trial;
  if (!reading) {
    const call = findStrayCall(quotedOutput, trial);
    const quotesWellFormedCalls = call?.offset === 0 && call.finalCalls !== undefined;
    return quotesWellFormedCalls ? SERVER_FAULT : ["unknown", howToSettle(trial)];
  }
  // The API has a finish reason for an output that a token limit has ended.
  if (reading.malformations.length === 0 || (cut?.by === "limit" && cut.insideCall)) return SERVER_FAULT;
  return ["model", "The output departs from its format, and the server gives up on such output."];
}

/** Undefined where the server's words do not settle it. */
function blame(trial: Trial, error: ServerError): Blame | undefined {
  switch (error.kind) {
    case "needs-jinja":
      return ["server", "Start the server with --jinja."];
    case "unreadable-request":
      return UNREADABLE_REQUEST;
    case "template-refusal":
    case "template-fault":
      return blameTemplate(trial, error);
    case "output-parse":
      return blameParse(trial, error);
    case "stream-diff":
    case "schema-grammar":
    case "other-grammar":
      return SERVER_FAULT;
    default:
      return undefined;
  }
}

function failed({ attempt }: Trial, error: ServerError, lead: string, [layer, next]: Blame): Verdict {
  const message = `${lead}: ${clip(error.gist.trim().replace(/\s+/g, " "), 160)}`;
  const quotes = [quote("error", attempt.failure?.message ?? "", error.gistOffset)];
  return { severity: "error", layer, message, evidence: { quotes }, next };
}

const LEADS = new Map([
  ["connection", "The server did not finish its reply"],
  ["parser", "The parser failed"],
  ["body", "The reply cannot be read"],
]);

export const serverError: Rule = {
  id: "server-error",
  check(trial) {
    const { attempt, error } = trial;
    if (!attempt.failure || !error) return [];
    const { kind, status = 0 } = attempt.failure;
    const lead = LEADS.get(kind);
    if (lead) return [failed(trial, error, lead, ["server", SEE_LOG])];
    if (kind !== "status" || (status < 500 && !error.ownFault)) return [];
    const unsettled: Blame = status < 500 ? SERVER_FAULT : ["unknown", SEE_LOG];
    return [failed(trial, error, `HTTP ${status}`, blame(trial, error) ?? unsettled)];
  },
};

export const streamError: Rule = {
  id: "stream-error",
  check(trial) {
    const { attempt, error } = trial;
    if (attempt.failure?.kind !== "stream" || !error) return [];
    return [
      failed(trial, error, "The stream ended in an error", blame(trial, error) ?? ["unknown", SEE_LOG]),
    ];
  },
};

function blameRefusal(trial: Trial, error: ServerError): Blame {
  const { api, request, native = request } = trial.subject;
  if (error.kind === "unsupported")
    return ["server", "The server lacks something that the request needs. Its message says what."];
  if (conversationLack(api, native) || REQUEST_FAULTS.some((rule) => rule.check(trial, [trial]).length > 0))
    return UNREADABLE_REQUEST;
  // A grammar of the client's own may be the one that the server names.
  const settled = error.kind === "other-grammar" ? undefined : blame(trial, error);
  return (
    settled ?? ["unknown", "No fault was found in the request. The server's message says what it minds."]
  );
}

export const requestRefused: Rule = {
  id: "request-refused",
  check(trial) {
    const { attempt, error, subject } = trial;
    const status = attempt.failure?.status ?? 0;
    if (!error || status < 400 || status >= 500 || error.kind === "set-up" || error.ownFault) return [];
    const lead = `The server refused the request with HTTP ${status}`;
    const verdict = failed(trial, error, lead, blameRefusal(trial, error));
    return [{ ...verdict, former_rule: subject.expect && "expectation" }];
  },
};
