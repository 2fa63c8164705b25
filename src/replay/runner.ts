import { type Judge, unjudged } from "../assert/judge.js";
import { ConformError } from "../model/errors.js";
import { repliedTooDeep, TOO_DEEP } from "../model/nesting.js";
import type { Result, Shard } from "../model/result.js";
import type { Subject } from "../model/subject.js";
import { limit } from "./limit.js";
import { inShard, WHOLE_RUN } from "./shard.js";
import type { Target } from "./target.js";

/** How many cases may be under way. Enough to keep servers of several templates busy. */
const LOOK_AHEAD = 512;
/** An exchange counts as this many cases, since it holds a whole conversation. */
const EXCHANGE_WEIGHT = 32;

export interface ReplayOptions {
  /** The subjects that are known before the run, for which targets can prepare. */
  upcoming?: readonly Subject[];
  shard?: Shard;
}

/** Observing may run ahead, but judging follows conversations, and so must keep the order. */
type Verdict = () => Result;

async function observe(subject: Subject, target: Target, judge: Judge): Promise<Verdict> {
  try {
    const observation = await target.observe(subject);
    if ("attempts" in observation && observation.attempts.some(repliedTooDeep))
      return () => unjudged(subject, target.label, "skip", TOO_DEEP);
    return () => judge.judge(subject, target.label, observation);
  } catch (error) {
    return () => {
      if (error instanceof ConformError) return unjudged(subject, target.label, "error", error.message);
      throw error;
    };
  }
}

export const covers = (target: Target, subject: Subject): boolean => target.covers?.(subject) ?? true;

const weightOf = ({ recorded }: Subject): number => (recorded ? EXCHANGE_WEIGHT : 1);

/** Runs the subjects on all targets at once, and yields the results in order, so that memory stays flat. */
export async function* replay(
  subjects: Iterable<Subject> | AsyncIterable<Subject>,
  targets: readonly Target[],
  judge: Judge,
  { upcoming = [], shard = WHOLE_RUN }: ReplayOptions = {},
): AsyncGenerator<Result> {
  const columns = targets.map((target) => ({ target, inTurn: limit(target.concurrent ? Infinity : 1) }));
  const room = targets.some(({ concurrent }) => concurrent) ? LOOK_AHEAD : 0;
  const underWay: { subject: Subject; verdicts: Promise<Verdict>[] }[] = [];
  let [load, place] = [0, 0];

  async function* finishDownTo(level: number): AsyncGenerator<Result> {
    while (load > level) {
      const { subject, verdicts } = underWay.shift() as (typeof underWay)[number];
      load -= weightOf(subject);
      // Another shard's exchange may hold the cause of a fault in this one's.
      if (verdicts.length === 0 && subject.recorded) judge.judge(subject, "", subject.recorded);
      for (const verdict of verdicts) yield (await verdict)();
    }
  }

  try {
    for (const target of targets) await target.open?.(upcoming.filter((subject) => covers(target, subject)));
    for await (const subject of subjects) {
      const covering = columns.filter(({ target }) => covers(target, subject));
      if (covering.length === 0) continue;
      const verdicts = inShard(shard, place++)
        ? covering.map(({ target, inTurn }) => inTurn(() => observe(subject, target, judge)))
        : [];
      underWay.push({ subject, verdicts });
      load += weightOf(subject);
      yield* finishDownTo(room);
    }
    yield* finishDownTo(0);
  } finally {
    await Promise.all(targets.map((target) => target.close?.()));
  }
}
