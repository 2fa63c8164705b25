import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Entry } from "../page/entry.js";
import { CaseList } from "./case-list.js";
import { useKeys } from "./data/keys.js";
import { gravest, listed, Run } from "./data/run.js";
import { columns, type Snapshot } from "./data/source.js";
import { FILTERS, NavigationContext, NO_SELECTION, selecting, useUrlState } from "./data/url-state.js";
import { FilterBar } from "./filter-bar.js";
import { Header } from "./header.js";
import { Overview } from "./overview/overview.js";
import { ResultView } from "./result/result-view.js";

/** A run of one case, or with one failure, has no use for an overview as its first page. */
function onlyQuestion({ entries, rows }: Run): Entry | undefined {
  const failed = entries.filter(({ status }) => status === "fail");
  return rows.size === 1 || new Set(failed.map((entry) => entry.case)).size === 1
    ? gravest(entries)
    : undefined;
}

export function App({ entries, feed }: Snapshot) {
  const navigation = useUrlState();
  const { state, set } = navigation;
  const [following] = useState(feed === "following");
  const run = useMemo(
    () =>
      new Run(
        entries,
        columns.map(({ label }) => label),
      ),
    [entries],
  );
  const matching = useMemo(() => run.matching(state), [run, ...FILTERS.map((key) => state[key])]);
  const order = state.order ?? (following ? "newest" : "gravest");
  const leads = useMemo(() => listed(matching, order), [matching, order]);
  const row = state.case === undefined ? undefined : run.rows.get(state.case);
  const selected = row && (row.entries.get(state.on ?? "") ?? gravest([...row.entries.values()]));

  useLayoutEffect(() => {
    const entry = location.href.includes("#") || following ? undefined : onlyQuestion(run);
    if (entry) set(selecting(entry));
  }, []);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = state.theme ?? "";
    document.title = selected ? `${selected.case} · conform` : "conform report";
  }, [state.theme, selected]);

  // In a narrow window the page itself scrolls.
  useLayoutEffect(() => {
    scrollTo(0, 0);
  }, [selected?.case]);

  const step = (list: Entry[], at: number, by: number) => (): void => {
    const next = list[at < 0 ? 0 : at + by];
    if (next) set(selecting(next));
  };
  const at = leads.findIndex((entry) => entry.case === selected?.case);
  const siblings = run.targets.flatMap((target) => row?.entries.get(target) ?? []);
  const column = selected ? siblings.indexOf(selected) : -1;
  useKeys({
    j: step(leads, at, 1),
    k: step(leads, at, -1),
    l: step(siblings, column, 1),
    h: step(siblings, column, -1),
    o: () => set(NO_SELECTION),
  });

  return (
    <NavigationContext.Provider value={navigation}>
      <Header run={run} feed={feed} />
      <div class={selected ? "panes has-result" : "panes"}>
        <nav aria-label="Cases">
          <FilterBar run={run} shown={leads.length} order={order} />
          <CaseList run={run} leads={leads} selected={selected} />
        </nav>
        <main key={selected ? selected.case : ""} tabIndex={-1}>
          {selected ? (
            <ResultView run={run} entry={selected} siblings={siblings} />
          ) : (
            <Overview run={run} entries={matching} feed={feed} />
          )}
        </main>
      </div>
    </NavigationContext.Provider>
  );
}
