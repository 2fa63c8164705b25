import type { Rule } from "../trial.js";
import { expectation, parseDiffers, streamDiffers } from "./comparisons.js";
import { serverError, streamError } from "./failures.js";
import { malformedOutput } from "./malformed-output.js";
import { callInContent, callInReasoning } from "./misplaced-calls.js";

/** Findings are listed in this order: causes before their effects. */
export const RULES: readonly Rule[] = [
  serverError,
  streamError,
  malformedOutput,
  callInReasoning,
  callInContent,
  expectation,
  parseDiffers,
  streamDiffers,
];
