import { useMemo } from "preact/hooks";
import { groupBy } from "../../../util/group-by.js";
import type { Entry } from "../../page/entry.js";
import type { RunVerdict } from "../../tally.js";
import { kindOfProblem } from "../data/problem-key.js";
import { groupProblems } from "../data/problems.js";
import type { Run } from "../data/run.js";
import { about, type Feed } from "../data/source.js";
import { isFiltered, link, OVERVIEW } from "../data/url-state.js";
import { counted } from "../parts/status.js";
import { Baseline } from "./baseline.js";
import { ComparisonCards } from "./comparisons.js";
import { Conversations } from "./conversations.js";
import { writeHeadline } from "./headline.js";
import { HeatMap } from "./heat-map.js";
import { NotChecked } from "./not-checked.js";
import { ProblemRow } from "./problems.js";
import { Rates } from "./rates.js";
import { RowList } from "./row-list.js";
import { NextSteps, Tested } from "./tested.js";

const VERDICTS: Record<RunVerdict, string> = {
  conforms: "The run passed.",
  fails: "The run failed.",
  "could-not-run": "The run did not pass, since a part of it could not run.",
  "checked-nothing": "The run did not pass, since it checked nothing.",
};

/** This part is always of the whole run, so that no filter can make the run look better than it is. */
function Summary({ run }: { run: Run }) {
  const dropped = run.entries.filter(({ detail, result }) => detail === "dropped" || !result).length;
  return (
    <>
      <h2>{writeHeadline(run, about.verdict)}</h2>
      <p class="muted">
        {counted(run.rows.size, "case")} on {counted(run.targets.length, "target")}.
        {about.verdict && !run.ranOnlyOwnParsers && ` ${VERDICTS[about.verdict]}`}
        {dropped > 0 &&
          ` To keep this page small, ${counted(dropped, "result")} ${dropped === 1 ? "is" : "are"} shown in less detail.`}
      </p>
      <Tested run={run} />
      {run.ranOnlyOwnParsers && <NextSteps />}
      <NotChecked title="Could not run" entries={run.entries.filter(({ status }) => status === "error")} />
      <Baseline entries={run.entries} />
      {run.comparisons.map((comparison) => (
        <ComparisonCards key={comparison.title} run={run} {...comparison} />
      ))}
    </>
  );
}

function FilterNote({ run, entries }: { run: Run; entries: Entry[] }) {
  return (
    <p class="card notice filtered" role="status">
      {entries.length === 0
        ? "No result matches the filters."
        : `The list, and all that follows here, are filtered to ${counted(entries.length)} of ${counted(run.entries.length, "result")}.`}{" "}
      <a href={link(OVERVIEW)}>Show all</a>
    </p>
  );
}

function Breakdown({ run, entries }: { run: Run; entries: Entry[] }) {
  const problems = useMemo(
    () => groupBy(groupProblems(run, entries), ({ fault }) => kindOfProblem(fault)),
    [run, entries],
  );
  const all = useMemo(() => groupProblems(run, run.entries), [run]);
  const targets = run.targets.filter((target) => entries.some((entry) => entry.target === target));
  const unchecked = entries.filter(({ status }) => status === "blocked" || status === "skip");
  const rows = (title: string, kind: string) => (
    <RowList title={title} items={problems.get(kind) ?? []} size={30}>
      {(problem) => <ProblemRow key={problem.key} run={run} all={all} problem={problem} />}
    </RowList>
  );
  return (
    <div class="columns flow">
      {(problems.size > 0 || unchecked.length > 0) && (
        <div>
          {rows("Problems", "error")}
          <NotChecked title="Not checked" entries={unchecked} />
          {rows("Known problems", "known")}
          {rows("Warnings", "warning")}
        </div>
      )}
      <HeatMap entries={entries} targets={targets} />
    </div>
  );
}

export function Overview({ run, entries, feed }: { run: Run; entries: Entry[]; feed: Feed }) {
  const filtered = isFiltered();
  if (run.entries.length === 0)
    return (
      <section class="overview" aria-label="Overview">
        <h2>{feed === "following" ? "Waiting for the first exchange" : "No results"}</h2>
      </section>
    );
  return (
    <section class="overview" aria-label="Overview">
      <Summary run={run} />
      {filtered ? <FilterNote run={run} entries={entries} /> : <Conversations run={run} />}
      {entries.length > 0 && <Breakdown run={run} entries={entries} />}
      <Rates entries={entries} />
    </section>
  );
}
