// What was tested, with the counts that the terminal gives, and for a run with no server, what to do next.

import { groupBy } from "../../../util/group-by.js";
import { describeEngine } from "../../column-names.js";
import { listNextSteps, NO_SERVER_TESTED } from "../../next-steps.js";
import { OUTCOME_WORDS, OUTCOMES, outcomeOf } from "../../tally.js";
import type { Run } from "../data/run.js";
import { about, targetName } from "../data/source.js";
import { Command } from "../parts/command.js";
import { counted } from "../parts/status.js";

const BUILT_IN = new Map([
  ["reference", "conform's own parsers"],
  ["recorded", "the traffic as it was recorded"],
]);

function describeTarget(label: string): string {
  const { engine, args = [] } = about.columns.find((column) => column.label === label) ?? {};
  const source = args.find((word) => word === label || word.startsWith(`${label}=`));
  const place = source === label ? label : source?.slice(label.length + 1);
  const facts = [engine && describeEngine(engine), place ?? BUILT_IN.get(label)];
  return facts.filter((fact) => fact && fact !== targetName(label)).join(", ");
}

export function Tested({ run }: { run: Run }) {
  const byTarget = groupBy(run.entries, ({ target }) => target);
  return (
    <ul class="tested" aria-label="What was tested">
      {run.targets.map((target) => {
        const outcomes = groupBy(byTarget.get(target) ?? [], outcomeOf);
        const counts = OUTCOMES.filter((outcome) => outcomes.has(outcome)).map(
          (outcome) => `${counted(outcomes.get(outcome)?.length ?? 0)} ${OUTCOME_WORDS[outcome]}`,
        );
        return (
          <li key={target}>
            <b>{targetName(target)}</b> <span>{counts.join(", ")}</span>{" "}
            <small>{describeTarget(target)}</small>
          </li>
        );
      })}
    </ul>
  );
}

export function NextSteps() {
  return (
    <section aria-label="What next">
      <h3>What next</h3>
      <div class="card steps">
        <p>{NO_SERVER_TESTED} This run shows only how conform itself reads these cases.</p>
        {listNextSteps(about).map(({ purpose, command }) => (
          <div key={command}>
            <p class="muted">{purpose}</p>
            <Command line={command} name={command} />
          </div>
        ))}
      </div>
    </section>
  );
}
