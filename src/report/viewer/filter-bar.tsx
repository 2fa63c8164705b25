import { useMemo } from "preact/hooks";
import { ORDERS, type Run } from "./data/run.js";
import { FACETS, FILTERS, NO_FILTERS, useNavigation } from "./data/url-state.js";
import { capitalised, counted } from "./parts/status.js";

export function FilterBar({ run, shown, order }: { run: Run; shown: number; order: string }) {
  const { state, set } = useNavigation();
  const choices = useMemo(
    () =>
      FACETS.map(
        (facet) =>
          [facet, [...new Set(run.entries.flatMap((entry) => run.valuesOf(entry, facet)))].sort()] as const,
      ),
    [run],
  );
  const filtered = FILTERS.some((key) => state[key]);
  return (
    <div class="filter-bar">
      <div class="facets">
        {choices.map(([facet, values]) => {
          const chosen = state[facet];
          const hasChoice = values.length > (facet === "target" || facet === "format" ? 1 : 0);
          // A fault is chosen in the overview, where it stands in words.
          const useful = chosen || (hasChoice && facet !== "fault");
          return (
            useful && (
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
                    {value}
                  </option>
                ))}
              </select>
            )
          );
        })}
      </div>
      <div class="shown">
        <span aria-live="polite">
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
