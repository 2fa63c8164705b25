// The counts with which every output sums a run up.

import { isSetUpStatus } from "../core/observation.js";
import type { Rate, Result } from "../core/result.js";
import { remember } from "../util/remember.js";

export const OUTCOME_WORDS = {
  fail: "failed",
  lost: "no longer checked",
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

export const outcomeOf = ({ status, baseline }: Pick<Result, "status" | "baseline">): Outcome =>
  baseline === undefined || baseline === "new" ? status : baseline;

/** What a whole run comes to. The exit code and every output follow it. */
export type RunVerdict = "conforms" | "fails" | "could-not-run" | "checked-nothing";

/** A 503 for any other reason than a server that is not ready is a failure. */
const wasTurnedAway = ({ status, attempts }: Result): boolean =>
  status === "error" && attempts.some(({ error }) => isSetUpStatus(error?.status) || error?.status === 503);

export class Tally {
  readonly #counts = new Map<Outcome, number>();
  /** Exchanges that the server turned away, for a key or a quota, or because it was not ready. The run itself was set up well. */
  #turnedAway = 0;

  add(result: Result): void {
    if (wasTurnedAway(result)) this.#turnedAway++;
    this.#counts.set(outcomeOf(result), this.of(outcomeOf(result)) + 1);
  }

  of(...outcomes: Outcome[]): number {
    return outcomes.reduce((sum, outcome) => sum + (this.#counts.get(outcome) ?? 0), 0);
  }

  /** How many results got a verdict. */
  get checked(): number {
    return this.of("pass", "fixed", "fail", "known");
  }

  /** A shard may well hold only skips: whether anything was checked is for `merge` to say. */
  verdict({ isShard = false, acceptsFailures = false } = {}): RunVerdict {
    const errors = this.of("error");
    if (this.of("fail", "lost") > 0 && errors === this.#turnedAway && !acceptsFailures) return "fails";
    if (errors > 0) return "could-not-run";
    return this.checked > 0 || isShard ? "conforms" : "checked-nothing";
  }
}

/** One tally for each name, in the order of their first use. */
export class Tallies extends Map<string, Tally> {
  add(name: string, result: Result): void {
    remember(this, name, () => new Tally()).add(result);
  }
}

export const intervalText = ({ low, high }: Rate): string =>
  `${Math.round(low * 100)}–${Math.round(high * 100)}%`;

/** How often live models did as their cases expect. A poor choice fails no result, so the counts above hide it. */
export class ReplyCount {
  passed = 0;
  runs = 0;

  add({ rate }: Pick<Result, "rate">): void {
    this.passed += rate?.passed ?? 0;
    this.runs += rate?.runs ?? 0;
  }

  /** Undefined where every reply was as expected. */
  get shortfall(): string | undefined {
    const { passed, runs } = this;
    return passed < runs ? `${passed} of ${runs} ${runs === 1 ? "reply" : "replies"} as expected` : undefined;
  }
}
