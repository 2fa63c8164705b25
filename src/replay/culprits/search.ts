// Where no model has to answer, a request can be tried again at little cost, so a refusal is narrowed down there and then.
import { requestIn } from "../../apis/dialects.js";
import type { Observation, Observed } from "../../core/observation.js";
import type { Subject } from "../../core/subject.js";
import { ConformError } from "../../util/errors.js";
import { type JsonObject, stringifyJson } from "../../util/json.js";
import type { Target } from "../target.js";

/** Enough for two keywords among hundreds of tools. A limit on the sum of many would take far more. */
const MAX_TRIES = 48;
/** These depend on the output or on the set-up, and on no part of the request. */
const NOT_OF_THE_REQUEST = ["output-parse", "stream-diff", "set-up", "context-size", "tools-disabled"];

/** What tells one refusal from another. Undefined if the request was not refused. */
function identifyRefusal({ engine, attempts: [attempt] }: Observed): string | undefined {
  if (attempt?.failure?.kind !== "status")
    return attempt?.grammarError === undefined ? undefined : "no grammar";
  const { kind, statement, topic } = engine.classifyError(attempt.failure);
  // Taking messages away cannot show which one is missing.
  if (NOT_OF_THE_REQUEST.includes(kind) || topic === "no-user-message") return undefined;
  return stringifyJson([kind, statement]);
}

const withRequestOnly = (subject: Subject, request: JsonObject): Subject => ({
  ...subject,
  ...requestIn(subject.api, request),
  output: undefined,
  expect: undefined,
  matching: undefined,
  needsOutput: false,
  cutOff: false,
});

/** The observation, with the parts of the request that caused its refusal if those can be found. */
export async function withCulprits(
  subject: Subject,
  target: Target,
  observation: Observation,
): Promise<Observation> {
  if ("skipped" in observation || observation.parser !== "server") return observation;
  if (observation.author !== "script" && !observation.requestOnly) return observation;
  const refusal = identifyRefusal(observation);
  if (refusal === undefined) return observation;

  const { findInRequest } = await import("./in-request.js");
  let tries = 0;
  async function fails(request: JsonObject): Promise<boolean> {
    if (++tries > MAX_TRIES) throw new ConformError("too many parts are needed");
    const outcome = await target.observe(withRequestOnly(subject, request));
    if ("skipped" in outcome) throw new ConformError(outcome.skipped);
    return identifyRefusal(outcome) === refusal;
  }
  try {
    const culprits = await findInRequest(subject.api, subject.native ?? subject.request, fails);
    return culprits.length > 0 ? { ...observation, culprits } : observation;
  } catch (error) {
    // A try that could not be made shows nothing, and the refusal itself still stands.
    if (error instanceof ConformError) return observation;
    throw error;
  }
}
