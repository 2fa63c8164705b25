// Runs subjects on targets, and has them judged.

import pLimit from "p-limit";
import { type Judge, unjudged } from "../assert/judge.js";
import type { Exchange } from "../core/exchange.js";
import { repliedTooDeep, TOO_DEEP } from "../core/nesting.js";
import type { Observation, Observed } from "../core/observation.js";
import type { Result, Shard } from "../core/result.js";
import type { Subject } from "../core/subject.js";
import { subjectOfExchange } from "../traffic/subject.js";
import { ConformError } from "../util/errors.js";
import { withCulprits } from "./culprits/search.js";
import { inShard, WHOLE_RUN } from "./shard.js";
import type { Target } from "./target.js";
import { RECORDED_LABEL } from "./targets/recorded.js";

/** How many cases may be under way. Enough to keep servers of several templates busy. */
const LOOK_AHEAD = 512;
/** An exchange counts as this many cases, since it holds a whole conversation. */
const EXCHANGE_WEIGHT = 32;

export interface ReplayOptions {
  /** The subjects that are known before the run, for which targets can prepare. */
  upcoming?: readonly Subject[];
  shard?: Shard;
  /** Awaited once all targets are open. */
  onOpen?(): Promise<void>;
}

/** One subject on one target. */
export interface Run {
  target: Target;
  result: Result;
  observed?: Observed;
}

/** Observing may run ahead, but judging follows conversations, and so must keep the order. */
type PendingRun = () => Run;

/** Adds what the proxy changed in an exchange, which no rule looks at. */
function withChanges(result: Result, { proxied }: Subject): Result {
  if (!proxied) return result;
  const { changes, client } = proxied;
  // A copy of the detail would render its layout, which only a report needs.
  return { ...result, changes, detail: result.detail && Object.assign(result.detail, { client }) };
}

/** Every result comes through here, since the rules recurse and must not get what is nested too deeply. */
export function judgeObservation(
  subject: Subject,
  label: string,
  observation: Observation,
  judge: Judge,
): Omit<Run, "target"> {
  if ("skipped" in observation) return { result: judge.judge(subject, label, observation) };
  if (observation.attempts.some(repliedTooDeep))
    return { result: unjudged(subject, label, "skip", TOO_DEEP) };
  const result = judge.judge(subject, label, observation);
  return {
    result: observation === subject.recorded ? withChanges(result, subject) : result,
    observed: observation,
  };
}

/** Only a run looks for the cause of a refusal. `minimize` and `bisect` would do so again at every step. */
async function observe(
  subject: Subject,
  target: Target,
  judge: Judge,
  findsCause = false,
): Promise<PendingRun> {
  try {
    const plain = subject.unwritten ? { skipped: subject.unwritten } : await target.observe(subject);
    const observation = findsCause ? await withCulprits(subject, target, plain) : plain;
    return () => ({ target, ...judgeObservation(subject, target.label, observation, judge) });
  } catch (error) {
    return () => {
      if (!(error instanceof ConformError)) throw error;
      return { target, result: unjudged(subject, target.label, "error", error.message) };
    };
  }
}

/** Judges an exchange as it happened. */
export function judgeExchange(exchange: Exchange, file: string, judge: Judge): Result {
  const subject = subjectOfExchange(exchange, file, judge.formats);
  return judgeObservation(subject, RECORDED_LABEL, subject.recorded, judge).result;
}

/** Runs one subject on a target that is open. What keeps it from running is in the result. */
export async function runOn(target: Target, subject: Subject, judge: Judge): Promise<Run> {
  if (!covers(target, subject))
    return { target, result: unjudged(subject, target.label, "skip", "The case does not fit --template.") };
  const pending = await observe(subject, target, judge);
  return pending();
}

export async function withOpen<T>(targets: readonly Target[], work: () => Promise<T>): Promise<T> {
  try {
    for (const target of targets) await target.open?.();
    return await work();
  } finally {
    await Promise.all(targets.map((target) => target.close?.()));
  }
}

export const covers = (target: Target, subject: Subject): boolean => target.covers?.(subject) ?? true;

const weighSubject = ({ recorded }: Subject): number => (recorded ? EXCHANGE_WEIGHT : 1);

/** Runs the subjects on all targets at once, and yields the results in order, so that memory stays flat. */
export async function* replay(
  subjects: Iterable<Subject> | AsyncIterable<Subject>,
  targets: readonly Target[],
  judge: Judge,
  { upcoming = [], shard = WHOLE_RUN, onOpen }: ReplayOptions = {},
): AsyncGenerator<Result> {
  const columns = targets.map((target) => ({ target, inTurn: pLimit(target.concurrent ? Infinity : 1) }));
  const room = targets.some(({ concurrent }) => concurrent) ? LOOK_AHEAD : 0;
  const underWay: { subject: Subject; runs: Promise<PendingRun>[] }[] = [];
  let [load, place] = [0, 0];

  async function* finishDownTo(level: number): AsyncGenerator<Result> {
    while (load > level) {
      const { subject, runs } = underWay.shift() as (typeof underWay)[number];
      load -= weighSubject(subject);
      // Another shard's exchange may hold the cause of a fault in this one's.
      if (runs.length === 0 && subject.recorded) judgeObservation(subject, "", subject.recorded, judge);
      for (const pending of runs) yield (await pending)().result;
    }
  }

  try {
    for (const target of targets) await target.open?.(upcoming.filter((subject) => covers(target, subject)));
    await onOpen?.();
    for await (const subject of subjects) {
      const covering = columns.filter(({ target }) => covers(target, subject));
      if (covering.length === 0) continue;
      const runs = inShard(shard, place++)
        ? covering.map(({ target, inTurn }) => inTurn(() => observe(subject, target, judge, true)))
        : [];
      underWay.push({ subject, runs });
      load += weighSubject(subject);
      yield* finishDownTo(room);
    }
    yield* finishDownTo(0);
  } finally {
    await Promise.all(targets.map((target) => target.close?.()));
  }
}
