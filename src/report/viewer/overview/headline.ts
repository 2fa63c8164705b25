// The run in one line. It rests on the same counts as the terminal and the exit code.

import { groupBy } from "../../../util/group-by.js";
import { describeGroup } from "../../comparison.js";
import { ONLY_OWN_PARSERS } from "../../next-steps.js";
import { type Outcome, outcomeOf, ReplyCount, type RunVerdict } from "../../tally.js";
import type { Run } from "../data/run.js";
import { counted } from "../parts/status.js";

type Count = (outcome: Outcome) => number;

const withVerb = (count: number, one: string, many: string): string =>
  `${counted(count)} ${count === 1 ? one : many}`;

function describeFailures(run: Run, failed: number, verdict?: RunVerdict): string {
  if (verdict === "conforms") return `${counted(failed, "failure")}, now in the baseline`;
  if (run.entries.some(({ baseline }) => baseline)) return counted(failed, "new failure");
  const [comparison, ...more] = run.comparisons;
  const groups = comparison?.groups.filter(({ kind }) => kind !== "unchecked") ?? [];
  if (comparison?.isUpgrade && more.length === 0 && groups.some(({ cases }) => cases.length > 0))
    return `${comparison.title}: ${groups.map(describeGroup).join(", ")}`;
  return `${counted(failed)} of ${counted(run.entries.length, "result")} ${failed === 1 ? "fails" : "fail"}`;
}

function describeSuccess(run: Run, count: Count): string {
  const replies = new ReplyCount();
  for (const entry of run.entries) replies.add(entry);
  const [passed, all] = [count("pass") + count("fixed"), run.entries.length];
  if (run.ranOnlyOwnParsers) return ONLY_OWN_PARSERS;
  if (count("known") > 0) return `No new failure, and ${counted(count("known"))} known to fail`;
  if (replies.shortfall) return `No failure, but only ${replies.shortfall}`;
  if (passed === all) return all === 1 ? "The one result passes" : `All ${counted(all, "result")} pass`;
  const unchecked = [
    count("blocked") > 0 && `${withVerb(count("blocked"), "is", "are")} blocked`,
    count("skip") > 0 && `${withVerb(count("skip"), "is", "are")} skipped`,
  ];
  return `${counted(passed)} of ${counted(all, "result")} ${passed === 1 ? "passes" : "pass"}, and ${unchecked.filter(Boolean).join(" and ")}`;
}

export function writeHeadline(run: Run, verdict?: RunVerdict): string {
  const outcomes = groupBy(run.entries, outcomeOf);
  const count: Count = (outcome) => outcomes.get(outcome)?.length ?? 0;
  const ofAll = (outcome: Outcome): string =>
    `${counted(count(outcome))} of ${counted(run.entries.length, "result")}`;
  const notRun = `${ofAll("error")} could not be run`;
  if (verdict === "could-not-run")
    return count("fail") > 0 ? `${notRun}, and ${withVerb(count("fail"), "fails", "fail")}` : notRun;
  if (count("fail") > 0) return describeFailures(run, count("fail"), verdict);
  if (count("lost") > 0) return `${ofAll("lost")} passed in the baseline, and can no longer be checked`;
  if (count("error") > 0) return notRun;
  if (count("pass") + count("fixed") + count("known") === 0) return "Nothing was checked";
  return describeSuccess(run, count);
}
