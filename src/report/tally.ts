// The counts with which every output sums a run up.
import type { Rate, Result } from "../model/result.js";

export const OUTCOME_WORDS = {
  fail: "failed",
  error: "could not run",
  known: "known to fail",
  blocked: "blocked",
  skip: "skipped",
  fixed: "fixed",
  pass: "passed",
};

/** A status, with the baseline taken into account. */
export type Outcome = keyof typeof OUTCOME_WORDS;
export const OUTCOMES = Object.keys(OUTCOME_WORDS) as Outcome[];

export const outcomeOf = ({ status, baseline }: Result): Outcome =>
  baseline === "known" || baseline === "fixed" ? baseline : status;

export class Tally {
  readonly #counts = new Map<Outcome, number>();

  add(result: Result): void {
    this.#counts.set(outcomeOf(result), this.of(outcomeOf(result)) + 1);
  }

  of(...outcomes: Outcome[]): number {
    return outcomes.reduce((sum, outcome) => sum + (this.#counts.get(outcome) ?? 0), 0);
  }

  /** How many results got a verdict. */
  get checked(): number {
    return this.of("pass", "fixed", "fail", "known");
  }
}

/** One tally for each name, in the order of their first use. */
export class Tallies extends Map<string, Tally> {
  add(name: string, result: Result): void {
    const tally = this.get(name) ?? new Tally();
    tally.add(result);
    this.set(name, tally);
  }
}

export const intervalText = ({ low, high }: Rate): string =>
  `${Math.round(low * 100)}–${Math.round(high * 100)}%`;
