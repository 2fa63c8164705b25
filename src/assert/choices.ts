// On a live model, a poor choice is kept apart from a fault of the protocol, and counted in a pass rate.
import type { Finding, Rate } from "../core/result.js";
import { isAmong, REQUEST_RULES } from "./rules/index.js";

/** Without the raw output, these are more often the model's doing than the server's. */
const LIKELY_CHOICES = ["arguments-schema", "unknown-tool", "empty-reply"];
/** No output excuses these. */
const NEVER_CHOICES = ["request-refused", "server-error", "stream-error"];
const Z_95 = 1.959964;

export function isChoice({ rule, layer, evidence }: Finding): boolean {
  if (layer === "model") return !NEVER_CHOICES.includes(rule);
  const differs = rule === "expectation" && evidence.differences !== undefined;
  return layer === "unknown" && (differs || LIKELY_CHOICES.includes(rule));
}

/** Wilson's score interval, which stays accurate for few runs and for rates of 0 and 1. */
export function computeRate(passed: number, runs: number): Rate {
  const square = Z_95 ** 2;
  const centre = (passed + square / 2) / (runs + square);
  const reach = (Z_95 * Math.sqrt((passed * (runs - passed)) / runs + square / 4)) / (runs + square);
  const rounded = (share: number): number => Math.abs(Math.round(share * 1000) / 1000);
  return { passed, runs, low: rounded(centre - reach), high: rounded(centre + reach) };
}

/** The share of the attempts whose reply drew neither an error nor a poor choice. */
export function passRate(modes: string[], findings: Finding[]): Rate {
  const spoilt = findings
    .filter(({ rule, severity, choice }) => (choice || severity === "error") && !isAmong(REQUEST_RULES, rule))
    .flatMap(({ attempts = modes }) => attempts);
  return computeRate(modes.filter((mode) => !spoilt.includes(mode)).length, modes.length);
}
