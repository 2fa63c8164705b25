import { type Judge, unjudged } from "../assert/judge.js";
import { ConformError } from "../model/errors.js";
import type { Result } from "../model/result.js";
import type { Subject } from "../model/subject.js";
import type { Target } from "./target.js";

async function resultOf(subject: Subject, target: Target, judge: Judge): Promise<Result> {
  if (subject.api !== "chat")
    return unjudged(subject, target.label, "skip", `The ${subject.api} API cannot be replayed.`);
  try {
    return judge.judge(subject, target.label, await target.observe(subject));
  } catch (error) {
    if (!(error instanceof ConformError)) throw error;
    return unjudged(subject, target.label, "error", error.message);
  }
}

/** Runs each subject on all targets at once, and yields the results in order, so that memory stays flat. */
export async function* replay(
  subjects: Iterable<Subject> | AsyncIterable<Subject>,
  targets: readonly Target[],
  judge: Judge,
): AsyncGenerator<Result> {
  try {
    for (const target of targets) await target.open?.();
    for await (const subject of subjects) {
      const covering = targets.filter((target) => target.covers?.(subject) ?? true);
      yield* await Promise.all(covering.map((target) => resultOf(subject, target, judge)));
    }
  } finally {
    await Promise.all(targets.map((target) => target.close?.()));
  }
}
