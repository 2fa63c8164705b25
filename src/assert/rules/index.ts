import type { Rule } from "../rule-context.js";
import type { RuleProperties } from "../rule-properties.js";
import { cacheLost } from "./cache-lost.js";
import { callAnnounced } from "./call-announced.js";
import { callIdAltered } from "./call-id-altered.js";
import { argumentsAltered, argumentsInvalidJson, argumentsSchema, unknownTool } from "./calls.js";
import { expectation, parseDiffers, streamDiffers } from "./comparisons.js";
import { contextOverflow } from "./context-overflow.js";
import { degenerateOutput } from "./degenerate-output.js";
import { blamingOnlyIfSure, unlessCut, unlessPromptCut } from "./excuses.js";
import { requestRefused, serverError, streamError } from "./failures.js";
import { emptyReply, markerLeak, reasoningInContent } from "./leaks.js";
import { malformedOutput } from "./malformed-output.js";
import { callInContent, callInReasoning } from "./misplaced-calls.js";
import { outputCut } from "./output-cut.js";
import { outputWithheld } from "./output-withheld.js";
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
import { repeatedCall } from "./repeated-call.js";
import { REQUEST_FAULTS } from "./requests.js";
import { responseFormatIgnored } from "./response-format.js";
import { schemaUnsupported } from "./schema-support.js";
import { schemaUnchecked } from "./schema-unchecked.js";
import { grammarRefusesFormat, renderersDiffer } from "./template-output.js";
import { toolsMissing } from "./tools-missing.js";

const MISPLACED_CALLS = [callInReasoning, callInContent];
const BROKEN_OUTPUT = [outputCut, malformedOutput];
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

/** Findings are listed in this order: causes before their effects. */
export const RULES: readonly Rule[] = [
  ...REQUEST_FAULTS,
  toolsMissing,
  callIdAltered,
  ...[promptMismatch, reasoningDropped, cacheLost].map(unlessPromptCut),
  schemaUnsupported,
  repeatedCall,
  contextOverflow,
  requestRefused,
  renderersDiffer,
  grammarRefusesFormat,
  degenerateOutput,
  outputCut,
  ...[malformedOutput, serverError, streamError].map(unlessCut).map(blamingOnlyIfSure),
  streamUnterminated,
  endpointDialect,
  deltaIndex,
  deltaNameRepeated,
  argumentsNotString,
  outputWithheld,
  ...PARSE_FAULTS.map(unlessCut).map(blamingOnlyIfSure),
  callIdMissing,
  callIdDuplicate,
  finishReason,
  responseFormatIgnored,
  toolChoiceIgnored,
  parallelCallsIgnored,
  callAnnounced,
  ...[expectation, parseDiffers].map(blamingOnlyIfSure),
  streamDiffers,
  schemaUnchecked,
];

const BY_ID = new Map(RULES.map((rule) => [rule.id, rule]));

/** A stored result may name a rule that this release lacks. That has no properties. */
export const propertiesOf = (id: string): RuleProperties => BY_ID.get(id) ?? {};

const effects = (pairs: [effect: Rule, causes: Rule[]][]) =>
  new Map(pairs.map(([{ id }, causes]) => [id, causes.map((cause) => cause.id)]));

/** For each rule, the rules of which it is a consequence when both are found in one exchange. */
export const CAUSES: ReadonlyMap<string, string[]> = effects([
  [cacheLost, [callIdAltered, reasoningDropped]],
  [repeatedCall, [promptMismatch, reasoningDropped]],
  [contextOverflow, [repeatedCall]],
  [requestRefused, [...REQUEST_FAULTS, contextOverflow]],
  [degenerateOutput, [repeatedCall]],
  [outputCut, [repeatedCall, degenerateOutput, contextOverflow]],
  [outputWithheld, [contextOverflow]],
  [malformedOutput, [callIdAltered]],
  [serverError, [...REQUEST_FAULTS, callIdAltered, contextOverflow, schemaUnsupported, ...BROKEN_OUTPUT]],
  [streamError, [callIdAltered, contextOverflow, schemaUnsupported, ...BROKEN_OUTPUT]],
  [callInContent, BROKEN_OUTPUT],
  [markerLeak, [...BROKEN_OUTPUT, callInContent, reasoningInContent]],
  [argumentsInvalidJson, [...BROKEN_OUTPUT, deltaIndex]],
  [argumentsSchema, [schemaUnsupported, argumentsAltered]],
  [emptyReply, [...BROKEN_OUTPUT, callInReasoning, outputWithheld]],
  [finishReason, MISPLACED_CALLS],
  [responseFormatIgnored, [schemaUnsupported, ...MISPLACED_CALLS, reasoningInContent, markerLeak]],
  [toolChoiceIgnored, [...MISPLACED_CALLS, responseFormatIgnored]],
  [callAnnounced, [outputWithheld, ...MISPLACED_CALLS, toolChoiceIgnored]],
  [expectation, [...PARSE_FAULTS, outputCut]],
  [parseDiffers, PARSE_FAULTS],
]);
