import { lossesOf } from "../../apis/dialects.js";
import type { Failure } from "../../model/observation.js";
import { quote } from "../../model/quote.js";
import type { Layer } from "../../model/result.js";
import { clip } from "../../model/text.js";
import { findStrayCall } from "../stray-calls.js";
import type { Rule, Trial, Verdict } from "../trial.js";
import { GET_RAW_OUTPUT, MINIMIZE_AND_BISECT } from "./advice.js";
import { GRAMMAR_FAILURE } from "./schema-support.js";

const PARSE_FAILURE = /Failed to parse input|does not match the expected/;

const TEMPLATE_REFUSAL = /Jinja Exception|raise_exception|TemplateError/;

/** Some builds answer 400 where their own parser or grammar fails, which is no refusal of the request. */
export const isServersOwn = ({ message }: Failure): boolean =>
  PARSE_FAILURE.test(message) || GRAMMAR_FAILURE.test(message) || /Unable to generate parser/.test(message);

/** A parse error quotes the output from where the parser gave up. That can show well-formed calls. */
function quotesSoundCalls(trial: Trial, message: string): boolean {
  const quoted = /Failed to parse input at pos \d+: (.*)/s.exec(message)?.[1] ?? "";
  const call = findStrayCall(quoted, trial);
  return call?.offset === 0 && call.finalCalls !== undefined;
}

function blame(trial: Trial, { kind, status = 500, message }: Failure): [Layer, string] {
  const { reading } = trial;
  if (kind !== "status" && kind !== "stream") return ["server", "See the server's own log."];
  if (/requires --jinja/.test(message)) return ["server", "Start the server with --jinja."];
  if (/Failed to parse (?:messages|tools|tool call arguments)|^\[json\.exception\.parse_error/.test(message))
    return [
      "client",
      "The server could not read the request. Check the messages and tools that the client sends.",
    ];
  const reordering =
    TEMPLATE_REFUSAL.test(message) && lossesOf(trial.subject).find(({ reorders }) => reorders);
  if (reordering)
    return ["unknown", `The template refused this request, perhaps because the server ${reordering.what}.`];
  if (
    trial.subject.api === "chat" &&
    /must alternate/.test(message) &&
    trial.history.some(({ role }, at) => role !== "tool" && role === trial.history[at + 1]?.role)
  )
    return ["client", "This model's template does not take two messages of one role in a row. Join them."];
  if (TEMPLATE_REFUSAL.test(message))
    return ["template", "The template refused this request. Its message says what it needs."];
  if (/jinja|template|at row \d+, column \d+|While executing/i.test(message))
    return [
      "unknown",
      "The template is faulty, or this build's Jinja engine lacks something that it uses. Compare builds.",
    ];
  if (/Invalid diff|grammar/i.test(message) || GRAMMAR_FAILURE.test(message) || status < 500)
    return ["server", MINIMIZE_AND_BISECT];
  if (!PARSE_FAILURE.test(message)) return ["unknown", "See the server's own log."];
  if (!reading)
    return quotesSoundCalls(trial, message) ? ["server", MINIMIZE_AND_BISECT] : ["unknown", GET_RAW_OUTPUT];
  if (reading.malformations.length === 0) return ["server", MINIMIZE_AND_BISECT];
  return ["model", "The output departs from its format, and the server gives up on such output."];
}

function failed(trial: Trial, failure: Failure, lead: string): Verdict[] {
  const [layer, next] = blame(trial, failure);
  const message = `${lead}: ${clip(failure.message.trim().replace(/\s+/g, " "), 160)}`;
  return [
    { severity: "error", layer, message, evidence: { quotes: [quote("error", failure.message)] }, next },
  ];
}

export const serverError: Rule = {
  id: "server-error",
  check(trial) {
    const { failure } = trial.attempt;
    if (failure?.kind === "connection") return failed(trial, failure, "The server did not finish its reply");
    if (failure?.kind === "parser") return failed(trial, failure, "The parser failed");
    if (failure?.kind === "body") return failed(trial, failure, "The reply cannot be read");
    return failure?.status && (failure.status >= 500 || isServersOwn(failure))
      ? failed(trial, failure, `HTTP ${failure.status}`)
      : [];
  },
};

export const streamError: Rule = {
  id: "stream-error",
  check(trial) {
    const { failure } = trial.attempt;
    return failure?.kind === "stream" ? failed(trial, failure, "The stream ended in an error") : [];
  },
};
