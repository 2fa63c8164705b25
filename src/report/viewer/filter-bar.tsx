import { useMemo } from "preact/hooks";
import type { Entry } from "../page/entry.js";
import { groupProblems } from "./data/problems.js";
import { ORDERS, type Run } from "./data/run.js";
import { targetName } from "./data/source.js";
import { FACETS, type Facet, isFiltered, NO_FILTERS, useNavigation } from "./data/url-state.js";
import { Icon } from "./parts/icon.js";
import { capitalised, counted } from "./parts/status.js";

/** A fault, a reason and a group of cases are chosen in the overview, where they stand in words. */
const MENUS = FACETS.filter((facet) => facet !== "fault" && facet !== "reason" && facet !== "group");

function Chip({ facet, words }: { facet: Facet; words: string }) {
  const { set } = useNavigation();
  return (
    <button
      type="button"
      class="chosen chip"
      title="Remove this filter"
      onClick={() => set({ [facet]: undefined })}
    >
      <span>{words}</span> <Icon name="fail" />
    </button>
  );
}

function Chips({ run, matching }: { run: Run; matching: Entry[] }) {
  const { fault, reason, group } = useNavigation().state;
  const rules = useMemo(
    () => fault && groupProblems(run, matching).find(({ key }) => key === fault)?.rules,
    [matching],
  );
  return (
    <>
      {fault && <Chip facet="fault" words={`Problem: ${rules ? [...rules].join(", ") : fault}`} />}
      {reason && <Chip facet="reason" words={reason} />}
      {group && <Chip facet="group" words={capitalised(run.group(group)?.words ?? group)} />}
    </>
  );
}

interface Props {
  run: Run;
  matching: Entry[];
  /** The number of cases that these results are of. */
  shown: number;
  order: string;
}

export function FilterBar({ run, matching, shown, order }: Props) {
  const { state, set } = useNavigation();
  const choices = useMemo(
    () =>
      MENUS.map(
        (facet) =>
          [facet, [...new Set(run.entries.flatMap((entry) => run.valuesOf(entry, facet)))].sort()] as const,
      ),
    [run],
  );
  const filtered = isFiltered(state);
  return (
    <div class="filter-bar">
      <div class="facets">
        <Chips run={run} matching={matching} />
        {choices.map(([facet, values]) => {
          const chosen = state[facet];
          const hasChoice = values.length > (facet === "target" || facet === "format" ? 1 : 0);
          return (
            (chosen || hasChoice) && (
              <select
                key={facet}
                class={chosen && "chosen"}
                aria-label={capitalised(facet)}
                value={chosen ?? ""}
                onChange={({ currentTarget }) => set({ [facet]: currentTarget.value })}
              >
                <option value="">{chosen ? `Any ${facet}` : capitalised(facet)}</option>
                {[...new Set([...values, ...(chosen ? [chosen] : [])])].map((value) => (
                  <option key={value} value={value}>
                    {facet === "target" ? targetName(value) : value}
                  </option>
                ))}
              </select>
            )
          );
        })}
      </div>
      <div class="shown">
        <span aria-live="polite">
          {filtered && matching.length > shown && `${counted(matching.length, "result")} in `}
          {filtered && `${counted(shown)} of `}
          {counted(run.rows.size, "case")}
        </span>
        {filtered && (
          <button type="button" class="link" onClick={() => set(NO_FILTERS)}>
            Clear filters
          </button>
        )}
        <select
          aria-label="Order"
          value={order}
          onChange={({ currentTarget }) => set({ order: currentTarget.value })}
        >
          {Object.entries(ORDERS).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      </div>
    </div>
  );
}
