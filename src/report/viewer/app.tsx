import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Entry } from "../page/entry.js";
import { CaseList } from "./case-list.js";
import { useKeys, usePageKeys } from "./data/keys.js";
import { findOnlyQuestion, gravest, listed, Run } from "./data/run.js";
import { useScrollMemory } from "./data/scroll-memory.js";
import { about, type Snapshot } from "./data/source.js";
import {
  amend,
  FILTERS,
  isFiltered,
  navigate,
  OVERVIEW,
  selecting,
  urlState,
  useUrlState,
} from "./data/url-state.js";
import { FilterBar } from "./filter-bar.js";
import { Header } from "./header.js";
import { DemoNotice, MissingNotice } from "./notices.js";
import { Overview } from "./overview/overview.js";
import { ResultView } from "./result/result-view.js";

function findSelected(run: Run, id?: string, target?: string): Entry | undefined {
  if (id === undefined) return undefined;
  return target === undefined ? gravest(run.rows.get(id)) : run.entry(id, target);
}

export function App({ entries, feed }: Snapshot) {
  useUrlState();
  const [following] = useState(feed === "following");
  const run = useMemo(() => new Run(entries, about.columns), [entries]);
  const filterKey = JSON.stringify(FILTERS.map((key) => urlState[key]));
  const matching = useMemo(() => run.matching(urlState), [run, filterKey]);
  const order = urlState.order ?? (following ? "newest" : "gravest");
  const leads = useMemo(() => listed(matching, order), [matching, order]);
  const selected = findSelected(run, urlState.case, urlState.on);
  const main = useRef<HTMLElement>(null);

  useLayoutEffect(() => {
    const entry = location.href.includes("#") || following ? undefined : findOnlyQuestion(run);
    if (entry) amend(selecting(entry));
  }, []);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = urlState.theme ?? "";
    document.title = selected ? `${selected.case} · conform` : "conform report";
  }, [urlState.theme, selected]);

  // In a narrow window the page itself scrolls.
  useLayoutEffect(() => {
    scrollTo(0, 0);
  }, [selected?.case, filterKey]);
  useScrollMemory();
  // The keys that scroll act on the pane that has the focus.
  useLayoutEffect(() => {
    if (!document.activeElement?.matches("input, select")) main.current?.focus({ preventScroll: true });
  }, [selected]);

  const step = (list: Entry[], at: number, by: number) => (): void => {
    const next = list[at < 0 ? 0 : at + by];
    if (next) navigate(selecting(next));
  };
  const at = leads.findIndex((entry) => entry.case === selected?.case);
  const siblings = run.targets.flatMap((target) => (selected && run.entry(selected.case, target)) ?? []);
  const column = selected ? siblings.indexOf(selected) : -1;
  useKeys({
    j: step(leads, at, 1),
    k: step(leads, at, -1),
    l: step(siblings, column, 1),
    h: step(siblings, column, -1),
    o: () => navigate(OVERVIEW),
  });

  usePageKeys(main);

  const layout = selected ? "has-result" : isFiltered() ? "has-filter" : "";
  return (
    <>
      <Header run={run} feed={feed} />
      <div class={`panes ${layout}`}>
        <nav aria-label="Cases">
          <FilterBar run={run} matching={matching} shown={leads.length} order={order} />
          <CaseList key={filterKey} run={run} leads={leads} matching={matching} selected={selected} />
        </nav>
        <main key={selected ? selected.case : filterKey} ref={main} tabIndex={-1}>
          {about.isDemo && <DemoNotice />}
          {!selected && urlState.case !== undefined && (
            <MissingNotice run={run} id={urlState.case} feed={feed} />
          )}
          {selected ? (
            <ResultView key={selected.target} run={run} entry={selected} siblings={siblings} />
          ) : (
            <Overview run={run} entries={matching} feed={feed} />
          )}
        </main>
      </div>
    </>
  );
}
