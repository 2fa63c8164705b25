import type { CaseGroup, Comparison } from "../../comparison.js";
import type { Entry } from "../../page/entry.js";
import { gravest, type Run } from "../data/run.js";
import type { Tone } from "../parts/status.js";
import { Paged } from "../parts/text.js";
import { CountCard } from "./count-card.js";

const TONES: Record<CaseGroup["kind"], Tone> = {
  worse: "fail",
  better: "pass",
  both: "skip",
  unchecked: "skip",
  disagreement: "fail",
};

const leadsOf = (run: Run, { cases, targets }: CaseGroup): Entry[] =>
  cases.flatMap((id) => gravest(targets.flatMap((target) => run.entry(id, target) ?? [])) ?? []);

export function ComparisonCards({
  run,
  comparison: { title, groups, hasCommonCase },
}: {
  run: Run;
  comparison: Comparison;
}) {
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {!hasCommonCase && <p class="remark">No case was checked on both.</p>}
      {hasCommonCase && groups.every(({ kind }) => kind === "unchecked") && (
        <p class="remark">They agree on every case that several of them checked.</p>
      )}
      <Paged items={hasCommonCase ? groups : groups.filter(({ kind }) => kind === "unchecked")} size={8}>
        {(shown) => (
          <div class="counts">
            {shown.map((group) => (
              <CountCard
                key={group.key}
                words={group.words}
                tone={TONES[group.kind]}
                entries={leadsOf(run, group)}
                filter={{ group: group.key }}
              />
            ))}
          </div>
        )}
      </Paged>
    </section>
  );
}
