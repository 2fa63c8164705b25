// The turns of a recorded conversation, as a chart and in words.
import { useMemo } from "preact/hooks";
import type { Entry } from "../../page/entry.js";
import { type LoadedTurn, linkTurns } from "../analysis/turns.js";
import { loadResult } from "../data/source.js";
import { linkToTurn } from "../data/url-state.js";
import { useLoaded } from "../data/use-loaded.js";
import { counted } from "../parts/status.js";
import { useFaultInSight } from "./pointing.js";
import { PromptChange } from "./prompt-change.js";
import type { Shown } from "./shown.js";
import { TurnView } from "./turn.js";
import { lostCache, TurnChart } from "./turn-chart.js";

/** The turns that are shown before and after the chosen one. */
const [BEFORE, AFTER] = [2, 5];
/** The turns beyond those hold the calls and the results that belong to them. */
const MARGIN = 3;

const loadTurns = (entries: Entry[]): Promise<LoadedTurn[]> =>
  Promise.all(entries.map(async (entry) => ({ entry, result: await loadResult(entry) })));

export function Conversation({ run, entry }: Shown) {
  const all = useMemo(
    () =>
      run.entries.filter(
        ({ conversation, target }) => conversation === entry.conversation && target === entry.target,
      ),
    [run, entry],
  );
  const at = all.indexOf(entry);
  const [from, to] = [Math.max(0, at - BEFORE), at + AFTER + 1];
  const wanted = useMemo(
    () => all.slice(Math.max(0, from - MARGIN), to + MARGIN),
    [entry, Math.min(all.length, to + MARGIN)],
  );
  // While a new exchange loads, the turns that are being read must stay as they are.
  const { done, value: turns = [] } = useLoaded(wanted, loadTurns, true);
  const section = useFaultInSight<HTMLElement>(done);
  const first = all.find(({ status }) => status === "fail");
  const [before, after] = [all[from - 1], all[to]];
  return (
    <section class="conversation" aria-label="Conversation" ref={section}>
      <TurnChart turns={all} around={entry} isChosen>
        {counted(all.length, "exchange")}.{" "}
        {first ? (
          <>
            The first fault is in <a href={linkToTurn(first)}>turn {first.turn}</a>.
          </>
        ) : (
          "None of them fails."
        )}
      </TurnChart>
      {before && (
        <a class="fold" href={linkToTurn(before)}>
          {counted(from, "earlier exchange")}
        </a>
      )}
      <ol>
        {linkTurns(turns, all.slice(from, to)).map((linked) => {
          const own = linked.turn.entry;
          return (
            <TurnView key={own.case} {...linked} chosen={own === entry} first={own === first}>
              {own === entry && lostCache(entry) && <PromptChange {...linked} />}
            </TurnView>
          );
        })}
      </ol>
      {after && (
        <a class="fold" href={linkToTurn(after)}>
          {counted(all.length - to, "later exchange")}
        </a>
      )}
    </section>
  );
}
