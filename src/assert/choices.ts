// On a live model, a poor choice is kept apart from a fault of the protocol, and counted in a pass rate.
import type { Finding, Rate } from "../core/result.js";
import { propertiesOf } from "./rules/index.js";

const Z_95 = 1.959964;

export function isChoice({ rule, layer, evidence }: Finding): boolean {
  const { modelsChoice } = propertiesOf(rule);
  if (layer === "model") return modelsChoice !== "never";
  const differs = rule === "expectation" && evidence.differences !== undefined;
  return layer === "unknown" && (differs || modelsChoice === "likely");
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
    .filter(
      ({ rule, severity, choice }) =>
        (choice || severity === "error") && !propertiesOf(rule).readsOnlyRequest,
    )
    .flatMap(({ attempts = modes }) => attempts);
  return computeRate(modes.filter((mode) => !spoilt.includes(mode)).length, modes.length);
}
