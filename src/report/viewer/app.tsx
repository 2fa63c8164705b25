import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Entry } from "../page/entry.js";
import { CaseList } from "./case-list.js";
import { useKeys, usePageKeys } from "./data/keys.js";
import { gravest, listed, Run, statusOf } from "./data/run.js";
import { about, type Snapshot } from "./data/source.js";
import {
  FILTERS,
  isFiltered,
  NavigationContext,
  OVERVIEW,
  selecting,
  useUrlState,
} from "./data/url-state.js";
import { FilterBar } from "./filter-bar.js";
import { Header } from "./header.js";
import { DemoNotice, MissingNotice } from "./notices.js";
import { Overview } from "./overview/overview.js";
import { ResultView } from "./result/result-view.js";

/** A run of one case, or with one failure, has no use for an overview as its first page. */
function onlyQuestion({ entries, rows, ranOnlyOwnParsers }: Run): Entry | undefined {
  const failing = new Set(entries.filter((entry) => statusOf(entry) === "fail").map((entry) => entry.case));
  return failing.size === 1 || (rows.size === 1 && !ranOnlyOwnParsers) ? gravest(entries) : undefined;
}

function findSelected(run: Run, id?: string, target?: string): Entry | undefined {
  if (id === undefined) return undefined;
  return target === undefined
    ? gravest([...(run.rows.get(id)?.entries.values() ?? [])])
    : run.entry(id, target);
}

export function App({ entries, feed }: Snapshot) {
  const navigation = useUrlState();
  const { state, set, amend } = navigation;
  const [following] = useState(feed === "following");
  const run = useMemo(() => new Run(entries, about.columns), [entries]);
  const matching = useMemo(() => run.matching(state), [run, ...FILTERS.map((key) => state[key])]);
  const order = state.order ?? (following ? "newest" : "gravest");
  const leads = useMemo(() => listed(matching, order), [matching, order]);
  const selected = findSelected(run, state.case, state.on);
  const main = useRef<HTMLElement>(null);

  useLayoutEffect(() => {
    const entry = location.href.includes("#") || following ? undefined : onlyQuestion(run);
    if (entry) amend(selecting(entry));
  }, []);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = state.theme ?? "";
    document.title = selected ? `${selected.case} · conform` : "conform report";
  }, [state.theme, selected]);

  // In a narrow window the page itself scrolls.
  useLayoutEffect(() => {
    scrollTo(0, 0);
  }, [selected?.case, ...FILTERS.map((key) => state[key])]);
  // The keys that scroll act on the pane that has the focus.
  useLayoutEffect(() => {
    if (!document.activeElement?.matches("input, select")) main.current?.focus({ preventScroll: true });
  }, [selected]);

  const step = (list: Entry[], at: number, by: number) => (): void => {
    const next = list[at < 0 ? 0 : at + by];
    if (next) set(selecting(next));
  };
  const at = leads.findIndex((entry) => entry.case === selected?.case);
  const siblings = run.targets.flatMap((target) => (selected && run.entry(selected.case, target)) ?? []);
  const column = selected ? siblings.indexOf(selected) : -1;
  useKeys({
    j: step(leads, at, 1),
    k: step(leads, at, -1),
    l: step(siblings, column, 1),
    h: step(siblings, column, -1),
    o: () => set(OVERVIEW),
  });

  usePageKeys(main);

  const layout = selected ? "has-result" : isFiltered(state) ? "has-filter" : "";
  return (
    <NavigationContext.Provider value={navigation}>
      <Header run={run} feed={feed} />
      <div class={`panes ${layout}`}>
        <nav aria-label="Cases">
          <FilterBar run={run} matching={matching} shown={leads.length} order={order} />
          <CaseList run={run} leads={leads} matching={matching} selected={selected} />
        </nav>
        <main key={selected ? selected.case : ""} ref={main} tabIndex={-1}>
          {about.isDemo && <DemoNotice />}
          {!selected && state.case !== undefined && <MissingNotice run={run} id={state.case} feed={feed} />}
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
