// Examines the subjects that share a set-up together, so that they get one cure.

import type { Check, Cure, Fix } from "../../core/diagnosis.js";
import { anyFix } from "../../report/diagnosis-words.js";
import { stringifyJson } from "../../util/json.js";
import { mapAFewAtOnce } from "./at-once.js";
import { findCure, type Trial, tryOnAll } from "./cure-search.js";
import { type FixContext, writeFix } from "./fix.js";
import { placeUntried } from "./places/untried.js";
import type { Search } from "./search.js";
import { checkUntried, findObstacle, ModelMadeNoCall, reachVerdict, refuseUnrun } from "./verdict.js";

interface Examined {
  search: Search;
  check: Check;
  /** The cure with which it was tried, whether or not it needs one. */
  triedWith?: Fix;
}

function groupBySetUp(searches: readonly Search[]): Search[][] {
  const groups = new Map<string, Search[]>();
  for (const search of searches) {
    const { server, args, template, recordedContext } = search.question.base;
    const key = stringifyJson([server.engine.traits.id, server.location, args, template, recordedContext]);
    groups.set(key, [...(groups.get(key) ?? []), search]);
  }
  return [...groups.values()];
}

/** The order in which the user names them has no say in the cure. */
const bySubject = ({ question: one }: Search, { question: other }: Search): number =>
  one.subject < other.subject ? -1 : Number(one.subject > other.subject);

async function writeCure(start: Trial, best: Trial, context: FixContext): Promise<Fix | undefined> {
  const [search, attempt] =
    [...best].find(([{ question }]) => question.kind === "agent") ?? [...best][0] ?? [];
  if (!search || !attempt || attempt.changes.length === 0) return undefined;
  const tested = [...best.values()].flatMap((each) => each.tested);
  const fix = await writeFix(search.question, { ...attempt, tested }, context);
  const faults = [...start.values()].flatMap((each) => each.faults);
  return faults.every(({ test }) => test.recordedReply) ? { ...fix, verified_on: "recording" } : fix;
}

async function examineTogether(
  group: Search[],
  context: FixContext,
  undecided: Map<Search, Error>,
): Promise<Examined[]> {
  const examined: Examined[] = [];
  const triable: Search[] = [];
  for (const search of group) {
    const { question } = search;
    const obstacle = await findObstacle(question);
    if (obstacle) examined.push({ search, check: checkUntried(question, obstacle) });
    else triable.push(search);
  }
  for (const { question, context: told } of triable)
    told.onStep(`Checking ${question.title} on ${question.base.server.label}`);

  const start = await tryOnAll(triable.toSorted(bySubject), []);
  for (const attempt of start.values()) refuseUnrun(attempt);
  const best = await findCure(start);
  const fix = await writeCure(start, best, context);
  for (const [search, before] of start) {
    const check = await reachVerdict(
      { search, start: before, best: best.get(search) ?? before, fix },
      context,
    ).catch((error) => {
      if (!(error instanceof ModelMadeNoCall)) throw error;
      undecided.set(search, error);
    });
    if (!check) continue;
    examined.push({
      search,
      check: await placeUntried(check, search.question.base, context),
      triedWith: fix,
    });
  }
  return examined;
}

const isSameFix = (one: Fix | undefined, other: Fix): boolean =>
  stringifyJson([one?.command, one?.instructions]) === stringifyJson([other.command, other.instructions]);

/** Cases and recordings may bring templates and flags of their own, and then no one cure can serve them all. */
function findOnlyCure(examined: Examined[]): Cure | undefined {
  const [fix, ...others] = examined.flatMap(({ check }) => anyFix(check) ?? []);
  if (!fix || others.some((other) => !isSameFix(other, fix))) return undefined;
  const served = examined.filter(
    ({ check, triedWith }) => check.verdict !== "broken" && isSameFix(anyFix(check) ?? triedWith, fix),
  );
  return { ...fix, serves: served.map(({ check }) => check.subject) };
}

/**
 * The checks are masked, and stand in the order of the searches. An agent for which a live model makes no call is
 * `undecided` and has no check, so that the others keep theirs.
 */
export async function examineAll(
  searches: readonly Search[],
  context: FixContext,
): Promise<{ checks: Check[]; fix?: Cure; undecided: Map<Search, Error> }> {
  const undecided = new Map<Search, Error>();
  const groups = await mapAFewAtOnce(groupBySetUp(searches), (group) =>
    examineTogether(group, context, undecided),
  );
  if (undecided.size > 0 && undecided.size === searches.length) throw [...undecided.values()][0];
  const examined = groups
    .flat()
    .toSorted((one, other) => searches.indexOf(one.search) - searches.indexOf(other.search))
    .map((each) => ({ ...each, check: context.masker.maskCheck(each.check) }));
  return { checks: examined.map(({ check }) => check), fix: findOnlyCure(examined), undecided };
}
