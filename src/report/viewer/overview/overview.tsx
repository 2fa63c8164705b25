import { useMemo } from "preact/hooks";
import type { Entry } from "../../page/entry.js";
import { groupProblems } from "../data/problems.js";
import { groupBy, type Run } from "../data/run.js";
import type { Feed } from "../data/source.js";
import { counted } from "../parts/status.js";
import { Baseline } from "./baseline.js";
import { HeatMap } from "./heat-map.js";
import { NotRun } from "./not-run.js";
import { Problems } from "./problems.js";
import { Rates } from "./rates.js";

function headline(entries: Entry[]): string {
  const statuses = groupBy(entries, ({ status }) => status);
  const [failed = 0, errors = 0, passed = 0] = ["fail", "error", "pass"].map(
    (status) => statuses.get(status)?.length,
  );
  const all = counted(entries.length, "result");
  if (failed > 0) return `${counted(failed)} of ${all} ${failed === 1 ? "fails" : "fail"}`;
  const lost = entries.filter(({ baseline }) => baseline === "lost").length;
  if (lost > 0) return `${counted(lost)} of ${all} passed in the baseline, and can no longer be checked`;
  if (errors > 0) return `${counted(errors)} of ${all} could not be run`;
  if (passed === 0) return "Nothing was checked";
  if (passed === entries.length) return passed === 1 ? "The one result passes" : `All ${all} pass`;
  return `${counted(passed)} of ${all} ${passed === 1 ? "passes" : "pass"}, and none fails`;
}

export function Overview({ run, entries, feed }: { run: Run; entries: Entry[]; feed: Feed }) {
  const problems = useMemo(() => groupProblems(run, entries), [run, entries]);
  if (entries.length === 0)
    return (
      <section class="overview" aria-label="Overview">
        <h2>
          {run.entries.length > 0
            ? "No result matches the filters"
            : feed === "following"
              ? "Waiting for the first exchange"
              : "No results"}
        </h2>
      </section>
    );
  const errors = problems.filter(({ fault }) => fault.severity === "error");
  const warnings = problems.filter(({ fault }) => fault.severity !== "error");
  const cases = new Set(entries.map((entry) => entry.case)).size;
  const targets = run.targets.filter((target) => entries.some((entry) => entry.target === target));
  const dropped = entries.filter(({ detail, result }) => detail === "dropped" || !result).length;
  return (
    <section class="overview" aria-label="Overview">
      <h2>{headline(entries)}</h2>
      <p class="muted">
        {counted(cases, "case")} on {counted(targets.length, "target")}
        {entries.length < run.entries.length && ", as filtered"}.
        {errors.length > 0 &&
          errors.length < entries.filter(({ status }) => status === "fail").length &&
          ` The failures come down to ${counted(errors.length, "problem")}.`}
        {dropped > 0 &&
          ` To keep this page small, ${counted(dropped, "result")} ${dropped === 1 ? "is" : "are"} shown in less detail.`}
      </p>
      <Baseline entries={entries} />
      <div class="columns">
        {(problems.length > 0 || entries.some(({ reason }) => reason)) && (
          <div>
            <Problems title="Problems" problems={errors} targets={targets} />
            <NotRun entries={entries} />
            <Problems title="Warnings" problems={warnings} targets={targets} />
          </div>
        )}
        <HeatMap entries={entries} targets={targets} />
      </div>
      <Rates entries={entries} />
    </section>
  );
}
