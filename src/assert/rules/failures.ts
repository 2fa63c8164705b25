// Errors that a server gave in place of a reply, or in the middle of one.
import type { ServerError } from "../../core/engine-traits.js";
import {
  type Advice,
  changeTemplate,
  defineFault,
  type Fault,
  investigate,
  tryOtherBuild,
} from "../../core/fault.js";
import type { Failure } from "../../core/observation.js";
import { quote } from "../../core/quote.js";
import { conversationLack } from "../../core/request.js";
import { clip } from "../../util/text.js";
import { conversionLosses } from "../audit/conversion.js";
import { isNearEnd } from "../output-cut.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { findStrayCall } from "../stray-calls.js";
import { findSuspects } from "../suspects.js";
import { adviceFor, askDoctor, howToSettle, narrowDown, tryOwnTemplate } from "./advice.js";
import { blameContext, lostUserMessage } from "./context-overflow.js";
import { changeCulprits, namingCulprits } from "./culprits.js";
import { adapterForRefusal, repairIfCertain } from "./proxy-advice.js";
import { REQUEST_FAULTS } from "./requests.js";
import { type Blame, byClient, error as errorVerdict } from "./verdict.js";

const SHOWN_OF_OUTPUT = 160;
const SHOWN_OF_START = 500;
const SHOWN_OF_END = 300;

type ErrorParams = { status?: number; kind: string; statement?: string; text: string };

/** Builds answer the same fault with different statuses, so the status does not identify it. */
const defineError = (code: string, lead: (status?: number) => string) =>
  defineFault(code, ({ status, text }: ErrorParams) => `${lead(status)}: ${text}`, ["kind", "statement"]);

const errorStatus = defineError("error-status", (status) => `HTTP ${status}`);
const errorEvent = defineError("error-event", () => "The stream ended in an error");
const refusal = defineError("refused", (status) => `The server refused the request with HTTP ${status}`);
const WITHOUT_ANSWER: Partial<Record<Failure["kind"], typeof errorStatus>> = {
  connection: defineError("connection-lost", () => "The server did not finish its reply"),
  parser: defineError("parser-failed", () => "The parser failed"),
  body: defineError("body-unreadable", () => "The reply cannot be read"),
};

const connectionBroke = defineError("connection-broke", () => "The connection broke");

const BY_MESSAGE = "by the server's message";
const SEE_LOG = investigate("see-log", "See the server's own log.");
const SEE_BOTH_LOGS = investigate(
  "see-log",
  "mitmproxy uses these words for both sides. The server's log or the client's shows which of them it was.",
);
const UNREADABLE_REQUEST = byClient(
  "check-request",
  "The server could not read the request. Check the messages and tools that the client sends.",
);

const REFUSES_TOOLS = changeTemplate(
  "enable-tools",
  "The server refuses these valid tools. Give it a model and a template that it can call tools with, or serve this model with another server.",
);

const readMessage = (text: string): Advice => investigate("read-message", text);
const QUESTION_CUT_OR_UNSENT = readMessage(
  "Either the server cut the question to fit its context, or the client sent none. conform doctor URL measures the context.",
);
const SERVER_LACKS = readMessage("The server lacks something that the request needs. Its message says what.");
const REQUEST_SEEMS_SOUND = readMessage(
  "No fault was found in the request. The server's message says what it minds.",
);

const JOIN_MESSAGES = byClient(
  "join-messages",
  "This model's template does not take two messages of one role in a row. Join them.",
);
const ACCEPT_REQUEST = changeTemplate(
  "accept-request",
  "The template refused this request. Its message says what it needs.",
);
const TEMPLATE_OR_JINJA = tryOtherBuild(
  "The template is faulty, or this build's Jinja engine lacks something that it uses. Compare builds.",
);
const OUTPUT_DEPARTS = tryOwnTemplate(
  "The output departs from its format, and the server gives up on such output.",
);

function blameTemplate(context: RuleContext, { kind, gist, topic }: ServerError): Blame {
  const { subject, history } = context;
  if (topic === "no-user-message" && context.observed.rebuilt?.lacks.includes("conversation"))
    return ["unknown", QUESTION_CUT_OR_UNSENT];
  const reordering =
    kind === "template-refusal" && conversionLosses(context).find(({ reorders }) => reorders);
  if (reordering) {
    const text = `The template refused this request, perhaps because the server ${reordering.what}.`;
    return ["unknown", tryOtherBuild(text)];
  }
  const repeatsRole = history.some(({ role }, at) => role !== "tool" && role === history[at + 1]?.role);
  if (subject.api === "chat" && /must alternate/.test(gist) && repeatsRole) return JOIN_MESSAGES;
  return kind === "template-refusal" ? ["template", ACCEPT_REQUEST] : ["unknown", TEMPLATE_OR_JINJA];
}

function blameParse(context: RuleContext, { quotedOutput = "" }: ServerError): Blame {
  const { reading, cut, observed } = context;
  const mayBeRepaired = reading?.reply.calls.length && !observed.engine.stopsAtParseError;
  const repair = mayBeRepaired ? repairIfCertain(context) : [];
  const serversFault: Blame = ["server", [...repair, ...narrowDown(context)]];
  if (!reading) {
    const call = findStrayCall(quotedOutput, context);
    const quotesWellFormedCalls = call?.offset === 0 && call.finalCalls !== undefined;
    return quotesWellFormedCalls ? serversFault : ["unknown", howToSettle(context)];
  }
  // The API has a finish reason for an output that a token limit has ended.
  if (reading.malformations.length === 0 || (cut?.by === "limit" && cut.insideCall)) return serversFault;
  // The server gave up before the model had finished, so a missing end is not the model's.
  const { raw = "", rawUnfinished } = context.attempt;
  if (rawUnfinished && reading.malformations.every((each) => isNearEnd(each, raw)))
    return ["unknown", howToSettle(context)];
  return ["model", OUTPUT_DEPARTS];
}

/** Undefined where the server's words do not settle it. */
function blame(context: RuleContext, error: ServerError): Blame | undefined {
  if (lostUserMessage(context)) return blameContext(context);
  switch (error.kind) {
    case "context-size":
      return ["server", adviceFor(context, "raise-context")];
    case "tools-disabled":
      return ["server", adviceFor(context, "enable-tools")];
    case "unreadable-request":
      return UNREADABLE_REQUEST;
    case "template-refusal":
    case "template-fault":
      return blameTemplate(context, error);
    case "output-parse":
      return blameParse(context, error);
    case "stream-diff":
    case "schema-grammar":
    case "other-grammar":
      return ["server", narrowDown(context)];
    default:
      return undefined;
  }
}

/** A server gives its advice last, so a long error loses its middle. One that ends in the model's output loses its end. */
function shortenError(text: string, { kind }: ServerError): string {
  if (kind === "output-parse" || kind === "stream-diff") return clip(text, SHOWN_OF_OUTPUT);
  if (text.length <= SHOWN_OF_START + SHOWN_OF_END) return text;
  return clip(text, SHOWN_OF_START) + text.slice(-SHOWN_OF_END).replace(/^\S{0,40}\s/, " ");
}

function failed(
  fault: (params: ErrorParams) => Fault,
  failure: Failure,
  error: ServerError,
  blamed: Blame,
): Verdict {
  const { kind, statement, gist, gistOffset } = error;
  const text = shortenError(gist.trim().replace(/\s+/g, " "), error);
  const params = { status: failure.status, kind, statement, text };
  return errorVerdict(fault(params), blamed, quote("error", failure.message, gistOffset));
}

/** These only send the reader elsewhere, which a named cause makes needless. */
const POINTERS = ["see-log", "read-message"];

function withCause(verdict: Verdict, context: RuleContext, error: ServerError): Verdict {
  const { observed, attempt } = context;
  // After the model has begun to write, an error may well quote it.
  const hasBegun = Boolean(attempt.reply?.content || attempt.reply?.reasoning || attempt.reply?.calls.length);
  const suspects = hasBegun ? [] : findSuspects(context, error);
  const culprits = observed.culprits ?? suspects;
  if (culprits.length === 0) return verdict;
  // Where both agree, the error's words say more about what is wrong with that part.
  const described = culprits.map((found) => suspects.find(({ path }) => path === found.path) ?? found);
  const advice = [
    ...verdict.advice.filter(({ code }) => !POINTERS.includes(code)),
    changeCulprits(culprits),
    ...adapterForRefusal(context, error, culprits),
  ];
  return namingCulprits({ ...verdict, advice }, described, observed.culprits ? "halving" : "error");
}

export const serverError: Rule = {
  id: "server-error",
  description:
    "The server answered with a 5xx, lost the connection, sent a body that cannot be read, or gave a 400 from its own parser or grammar.",
  blames: BY_MESSAGE,
  needsNoOutput: true,
  findsServerFailure: true,
  alwaysCounts: true,
  modelsChoice: "never",
  check(context) {
    const { error } = context;
    const { failure } = context.attempt;
    if (!failure || !error) return [];
    const { kind, status = 0 } = failure;
    if (failure.sideUnknown) return [failed(connectionBroke, failure, error, ["unknown", SEE_BOTH_LOGS])];
    const withoutAnswer = WITHOUT_ANSWER[kind];
    if (withoutAnswer) return [failed(withoutAnswer, failure, error, ["server", SEE_LOG])];
    if (kind !== "status" || error.kind === "set-up" || (status < 500 && !error.ownFault)) return [];
    const unsettled: Blame = status < 500 ? ["server", narrowDown(context)] : ["unknown", SEE_LOG];
    const verdict = failed(errorStatus, failure, error, blame(context, error) ?? unsettled);
    return [withCause(verdict, context, error)];
  },
};

export const streamError: Rule = {
  id: "stream-error",
  description: "A stream that began with HTTP 200 ended in an error event.",
  blames: BY_MESSAGE,
  needsNoOutput: true,
  findsServerFailure: true,
  alwaysCounts: true,
  modelsChoice: "never",
  check(context) {
    const { error } = context;
    const { failure } = context.attempt;
    if (failure?.kind !== "stream" || !error) return [];
    const verdict = failed(errorEvent, failure, error, blame(context, error) ?? ["unknown", SEE_LOG]);
    return [withCause(verdict, context, error)];
  },
};

const hasFaultyRequest = (context: RuleContext): boolean =>
  !context.observed.rebuilt?.lacks.includes("request") &&
  REQUEST_FAULTS.some((rule) => rule.check(context, [context]).length > 0);

function blameRefusal(context: RuleContext, error: ServerError): Blame {
  const { api, request, native = request } = context.subject;
  if (error.kind === "unsupported") return ["server", SERVER_LACKS];
  if (conversationLack(api, native) || hasFaultyRequest(context)) return UNREADABLE_REQUEST;
  // A grammar of the client's own may be the one that the server names.
  const settled = error.kind === "other-grammar" ? undefined : blame(context, error);
  // The request's tools are valid, so a server that names them all cannot take tools.
  if (!settled && error.param === "tools" && context.tools.length > 0)
    return ["server", [REFUSES_TOOLS, ...askDoctor(context)]];
  return settled ?? ["unknown", REQUEST_SEEMS_SOUND];
}

export const requestRefused: Rule = {
  id: "request-refused",
  description:
    "The server answered the request with a 4xx. A missing key, a wrong address and a rate limit count as faults of the set-up instead.",
  blames: BY_MESSAGE,
  needsNoOutput: true,
  alwaysCounts: true,
  modelsChoice: "never",
  check(context) {
    const { error } = context;
    const { failure } = context.attempt;
    const status = failure?.status ?? 0;
    if (!failure || !error || status < 400 || status >= 500 || error.kind === "set-up" || error.ownFault)
      return [];
    const verdict = failed(refusal, failure, error, blameRefusal(context, error));
    return [withCause(verdict, context, error)];
  },
};
