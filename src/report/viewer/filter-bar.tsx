import { useMemo } from "preact/hooks";
import type { Entry } from "../page/entry.js";
import { groupProblems } from "./data/problems.js";
import { ORDERS, type Run } from "./data/run.js";
import { targetName } from "./data/source.js";
import { FACETS, type Facet, isFiltered, NO_FILTERS, navigate, urlState } from "./data/url-state.js";
import { Icon } from "./parts/icon.js";
import { Select } from "./parts/select.js";
import { capitalised, counted } from "./parts/status.js";

/** A fault, a reason and a group of cases are chosen in the overview, where they stand in words. */
const MENUS = FACETS.filter((facet) => facet !== "fault" && facet !== "reason" && facet !== "group");

function Chip({ facet, words }: { facet: Facet; words: string }) {
  return (
    <button
      type="button"
      class="chosen chip"
      title="Remove this filter"
      onClick={() => navigate({ [facet]: undefined })}
    >
      <span class="one-line">{words}</span> <Icon name="fail" />
    </button>
  );
}

function Chips({ run, matching }: { run: Run; matching: Entry[] }) {
  const { fault, reason, group } = urlState;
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

function Menu({ run, facet }: { run: Run; facet: (typeof MENUS)[number] }) {
  const values = useMemo(() => run.listValues(facet), [run]);
  const chosen = urlState[facet];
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
      choose={(value) => navigate({ [facet]: value })}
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
  const filtered = isFiltered();
  return (
    <div class="filter-bar">
      <div class="facets flow">
        <Chips run={run} matching={matching} />
        {MENUS.map((facet) => (
          <Menu key={facet} run={run} facet={facet} />
        ))}
      </div>
      <div class="shown minor">
        <span aria-live="polite">
          {filtered && matching.length > shown && `${counted(matching.length, "result")} in `}
          {filtered && `${counted(shown)} of `}
          {counted(run.rows.size, "case")}
        </span>
        {filtered && (
          <button type="button" class="link" onClick={() => navigate(NO_FILTERS)}>
            Clear filters
          </button>
        )}
        <Select
          label="Order"
          value={order}
          options={Object.entries(ORDERS)}
          choose={(order) => navigate({ order })}
        />
      </div>
    </div>
  );
}
