import type { Rule } from "../trial.js";
import { argumentsAltered, argumentsInvalidJson, argumentsSchema, unknownTool } from "./calls.js";
import { expectation, parseDiffers, streamDiffers } from "./comparisons.js";
import { unlessCut, unlessHalfCall } from "./cut-replies.js";
import { serverError, streamError } from "./failures.js";
import { emptyReply, markerLeak, reasoningInContent } from "./leaks.js";
import { malformedOutput } from "./malformed-output.js";
import { callInContent, callInReasoning } from "./misplaced-calls.js";
import { promptMismatch, reasoningDropped } from "./prompt.js";
import {
  argumentsNotString,
  callIdDuplicate,
  callIdMissing,
  deltaIndex,
  deltaNameRepeated,
  endpointDialect,
  finishReason,
  parallelCallsIgnored,
  streamUnterminated,
  toolChoiceIgnored,
} from "./protocol.js";
import {
  historyArgumentsInvalid,
  invalidToolSchema,
  missingToolResult,
  orphanToolResult,
} from "./requests.js";
import { schemaUnsupported } from "./schema-support.js";

const REQUEST_FAULTS = [invalidToolSchema, orphanToolResult, missingToolResult, historyArgumentsInvalid];
const MISPLACED_CALLS = [callInReasoning, callInContent];
const PARSE_FAULTS = [
  ...MISPLACED_CALLS,
  reasoningInContent,
  markerLeak,
  argumentsInvalidJson,
  argumentsAltered,
  argumentsSchema,
  unknownTool,
  emptyReply,
];

/** These look at the request and its prompt, and never at the reply. */
export const REQUEST_RULES = [...REQUEST_FAULTS, promptMismatch, reasoningDropped];

/** Findings are listed in this order: causes before their effects. */
export const RULES: readonly Rule[] = [
  ...REQUEST_RULES,
  schemaUnsupported,
  ...[malformedOutput, serverError, streamError].map(unlessCut),
  streamUnterminated,
  endpointDialect,
  deltaIndex,
  deltaNameRepeated,
  argumentsNotString,
  ...PARSE_FAULTS.map(unlessCut),
  callIdMissing,
  callIdDuplicate,
  finishReason,
  toolChoiceIgnored,
  parallelCallsIgnored,
  expectation,
  parseDiffers,
  unlessHalfCall(streamDiffers),
];

const effects = (pairs: [effect: Rule, causes: Rule[]][]) =>
  new Map(pairs.map(([{ id }, causes]) => [id, causes.map((cause) => cause.id)]));

/** For each rule, the rules of which it is a consequence when both are found in one exchange. */
export const CAUSES: ReadonlyMap<string, string[]> = effects([
  [serverError, [...REQUEST_FAULTS, schemaUnsupported, malformedOutput]],
  [streamError, [schemaUnsupported, malformedOutput]],
  [callInContent, [malformedOutput]],
  [markerLeak, [malformedOutput, callInContent, reasoningInContent]],
  [argumentsInvalidJson, [malformedOutput, deltaIndex]],
  [argumentsSchema, [schemaUnsupported, argumentsAltered]],
  [emptyReply, [malformedOutput, callInReasoning]],
  [finishReason, MISPLACED_CALLS],
  [toolChoiceIgnored, MISPLACED_CALLS],
  [expectation, PARSE_FAULTS],
  [parseDiffers, PARSE_FAULTS],
]);
