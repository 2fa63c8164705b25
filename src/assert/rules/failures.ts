import type { Failure } from "../../model/observation.js";
import type { Layer } from "../../model/result.js";
import { clip } from "../../model/text.js";
import { quote } from "../describe.js";
import type { Rule, Trial, Verdict } from "../trial.js";
import { GET_RAW_OUTPUT, TRY_OTHER_BUILDS } from "./advice.js";

function blame({ reading }: Trial, { kind, message }: Failure): [Layer, string] {
  if (kind !== "status" && kind !== "stream") return ["server", "See the server's own log."];
  if (/requires --jinja/.test(message)) return ["server", "Start the server with --jinja."];
  if (/Failed to parse (?:messages|tools|tool call arguments)|^\[json\.exception\.parse_error/.test(message))
    return [
      "client",
      "The server could not read the request. Check the messages and tools that the client sends.",
    ];
  if (/jinja|template|at row \d+, column \d+|While executing/i.test(message))
    return ["template", "The template threw on this request. Its message says what it needs."];
  if (/Invalid diff|grammar/i.test(message)) return ["server", TRY_OTHER_BUILDS];
  if (!/Failed to parse input|does not match the expected/.test(message))
    return ["unknown", "See the server's own log."];
  if (!reading) return ["unknown", GET_RAW_OUTPUT];
  if (reading.malformations.length === 0) return ["server", TRY_OTHER_BUILDS];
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
    return failure?.status && failure.status >= 500 ? failed(trial, failure, `HTTP ${failure.status}`) : [];
  },
};

export const streamError: Rule = {
  id: "stream-error",
  check(trial) {
    const { failure } = trial.attempt;
    return failure?.kind === "stream" ? failed(trial, failure, "The stream ended in an error") : [];
  },
};
