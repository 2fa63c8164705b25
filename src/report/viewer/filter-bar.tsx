import { useMemo } from "preact/hooks";
import type { Entry } from "../page/entry.js";
import { groupProblems } from "./data/problems.js";
import { ORDERS, type Run } from "./data/run.js";
import { targetName } from "./data/source.js";
import { FACETS, type Facet, isFiltered, NO_FILTERS, useNavigation } from "./data/url-state.js";
import { Icon } from "./parts/icon.js";
import { Select } from "./parts/select.js";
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

function Menu({ facet, values }: { facet: Facet; values: string[] }) {
  const { state, set } = useNavigation();
  const chosen = state[facet];
  const hasChoice = values.length > (facet === "target" || facet === "format" ? 1 : 0);
  if (!chosen && !hasChoice) return null;
  const nameOf = (value: string): string => {
    if (value === "") return chosen ? `Any ${facet}` : capitalised(facet);
    return facet === "target" ? targetName(value) : value;
  };
  return (
    <Select
      class={chosen && "chosen"}
      label={capitalised(facet)}
      value={chosen ?? ""}
      options={[...new Set(["", ...values, chosen ?? ""])].map((value) => [value, nameOf(value)])}
      choose={(value) => set({ [facet]: value })}
    />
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
        {choices.map(([facet, values]) => (
          <Menu key={facet} facet={facet} values={values} />
        ))}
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
        <Select
          label="Order"
          value={order}
          options={Object.entries(ORDERS)}
          choose={(order) => set({ order })}
        />
      </div>
    </div>
  );
}
