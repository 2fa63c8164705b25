// Examines the subjects that share a set-up together, so that they get one cure.

import type { Check, Cure, Fix } from "../../core/diagnosis.js";
import { anyFix } from "../../report/diagnosis-words.js";
import { groupBy } from "../../util/group-by.js";
import { stringifyJson } from "../../util/json.js";
import { mapAFewAtOnce } from "./at-once.js";
import { findCure, type Trial, tryOnAll } from "./cure-search.js";
import { type FixContext, writeFix } from "./fix.js";
import { placeUntried } from "./places/untried.js";
import type { Question } from "./question.js";
import type { Search } from "./search.js";
import { checkUntried, findObstacle, ModelMadeNoCall, reachVerdict, refuseUnrun } from "./verdict.js";

interface Examined {
  question: Question;
  check: Check;
  /** The cure with which it was tried, whether or not it needs one. */
  triedWith?: Fix;
}

function nameSetUp({ question }: Search): string {
  const { server, args, template, recordedContext } = question.base;
  return stringifyJson([server.engine.traits.id, server.location, args, template, recordedContext]);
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
  undecided: Error[],
): Promise<Examined[]> {
  const examined: Examined[] = [];
  const triable: Search[] = [];
  for (const search of group) {
    const { question } = search;
    const obstacle = await findObstacle(question);
    if (obstacle) examined.push({ question, check: checkUntried(question, obstacle) });
    else triable.push(search);
  }
  for (const { question, context: told } of triable)
    told.onStep(`Checking ${question.title} on ${question.base.server.label}`);

  const start = await tryOnAll(triable.toSorted(bySubject), []);
  for (const attempt of start.values()) refuseUnrun(attempt);
  const best = await findCure(start);
  const fix = await writeCure(start, best, context);
  for (const [search, before] of start) {
    const { question } = search;
    try {
      const check = await reachVerdict(
        { search, start: before, best: best.get(search) ?? before, fix },
        context,
      );
      examined.push({ question, check: await placeUntried(check, question.base, context), triedWith: fix });
    } catch (error) {
      if (!(error instanceof ModelMadeNoCall)) throw error;
      undecided.push(error);
    }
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

export interface Answers {
  /** Masked, and in the order of the searches. */
  decided: Examined[];
  /** An agent for which a live model makes no call gets no check, so that the others keep theirs. */
  undecided: Error[];
  fix?: Cure;
}

export async function examineAll(searches: readonly Search[], context: FixContext): Promise<Answers> {
  const undecided: Error[] = [];
  const groups = await mapAFewAtOnce(groupBy(searches, nameSetUp).values(), (group) =>
    examineTogether(group, context, undecided),
  );
  if (undecided.length > 0 && undecided.length === searches.length) throw undecided[0];
  const questions = searches.map(({ question }) => question);
  const decided = groups
    .flat()
    .toSorted((one, other) => questions.indexOf(one.question) - questions.indexOf(other.question))
    .map((each) => ({ ...each, check: context.masker.maskCheck(each.check) }));
  return { decided, undecided, fix: findOnlyCure(decided) };
}
