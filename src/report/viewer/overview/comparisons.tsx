import type { CaseGroup, Comparison } from "../../comparison.js";
import type { Entry } from "../../page/entry.js";
import { gravest, type Run } from "../data/run.js";
import type { Tone } from "../parts/status.js";
import { usePaged } from "../parts/text.js";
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

export function ComparisonCards({ run, title, groups, hasCommonCase }: Comparison & { run: Run }) {
  const unchecked = groups.filter(({ kind }) => kind === "unchecked");
  const [shown, more] = usePaged(hasCommonCase ? groups : unchecked, 8);
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      {!hasCommonCase && <p class="verdict">No case was checked on both.</p>}
      {hasCommonCase && unchecked.length === groups.length && (
        <p class="verdict">They agree on every case that several of them checked.</p>
      )}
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
      {more}
    </section>
  );
}
