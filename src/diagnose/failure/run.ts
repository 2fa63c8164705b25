import { type Judge, unjudged } from "../../assert/judge.js";
import { ConformError } from "../../model/errors.js";
import type { Observed } from "../../model/observation.js";
import type { Result } from "../../model/result.js";
import type { Subject } from "../../model/subject.js";
import type { Target } from "../../replay/target.js";

export interface Run {
  target: Target;
  result: Result;
  observed?: Observed;
}

/** Runs one subject on a target that is open. What keeps it from running is in the result. */
export async function runOn(target: Target, subject: Subject, judge: Judge): Promise<Run> {
  if (target.covers?.(subject) === false)
    return { target, result: unjudged(subject, target.label, "skip", "The case does not fit --template.") };
  try {
    const observation = await target.observe(subject);
    const result = judge.judge(subject, target.label, observation);
    return { target, result, observed: "skipped" in observation ? undefined : observation };
  } catch (error) {
    if (!(error instanceof ConformError)) throw error;
    return { target, result: unjudged(subject, target.label, "error", error.message) };
  }
}

export async function withOpen<T>(targets: readonly Target[], work: () => Promise<T>): Promise<T> {
  try {
    for (const target of targets) await target.open?.();
    return await work();
  } finally {
    await Promise.all(targets.map((target) => target.close?.()));
  }
}
