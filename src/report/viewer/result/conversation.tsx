// The turns of a recorded conversation, each call joined to its result.
import { useMemo } from "preact/hooks";
import type { Entry } from "../../page/entry.js";
import { loadResult } from "../data/source.js";
import { selecting, useNavigation } from "../data/url-state.js";
import { useLoaded } from "../data/use-loaded.js";
import { counted, Sign, statusWords, toneOf } from "../parts/status.js";
import type { Shown } from "./shown.js";
import { type Turn, TurnView } from "./turn.js";

/** The turns that are shown before and after the chosen one. */
const [BEFORE, AFTER] = [2, 5];
const STRIP = 150;

export function Conversation({ run, entry }: Shown) {
  const { link } = useNavigation();
  const all = useMemo(
    () =>
      run.entries.filter(
        ({ conversation, target }) => conversation === entry.conversation && target === entry.target,
      ),
    [run, entry],
  );
  const at = all.indexOf(entry);
  const from = Math.max(0, at - BEFORE);
  // The turns after those shown hold the last results.
  const wanted = useMemo(
    () => all.slice(from, at + AFTER + 4),
    [entry, Math.min(all.length, at + AFTER + 4)],
  );
  const { value: turns } = useLoaded(wanted, (entries) =>
    Promise.all(
      entries.map(async (each): Promise<Turn> => ({ entry: each, result: await loadResult(each) })),
    ),
  );
  const first = all.find(({ status }) => status === "fail");
  const to = (turn: Entry): string => link({ ...selecting(turn), view: "conversation" });
  const [before, after] = [all[from - 1], all[at + AFTER + 1]];
  return (
    <section class="conversation" aria-label="Conversation">
      <p class="verdict">
        {counted(all.length, "exchange")}.{" "}
        {first ? (
          <>
            The first fault is in <a href={to(first)}>turn {first.turn}</a>.
          </>
        ) : (
          "None of them fails."
        )}
      </p>
      <nav class="strip" aria-label="Turns">
        {all.slice(Math.max(0, at - STRIP), at + STRIP).map((turn) => (
          <a
            key={turn.case}
            class={`cell ${toneOf(turn)}`}
            href={to(turn)}
            aria-current={turn === entry}
            aria-label={`Turn ${turn.turn}: ${statusWords(turn)}`}
            title={`Turn ${turn.turn}: ${statusWords(turn)}`}
          >
            <Sign tone={toneOf(turn)} />
          </a>
        ))}
      </nav>
      {before && (
        <a class="fold" href={to(before)}>
          {counted(from, "earlier exchange")}
        </a>
      )}
      <ol>
        {turns?.slice(0, at - from + AFTER + 1).map((turn, index) => (
          <TurnView
            key={turn.entry.case}
            turn={turn}
            earlier={turns.slice(0, index)}
            later={turns.slice(index + 1)}
            chosen={turn.entry === entry}
            first={turn.entry === first}
          />
        ))}
      </ol>
      {after && (
        <a class="fold" href={to(after)}>
          {counted(all.length - at - AFTER - 1, "later exchange")}
        </a>
      )}
    </section>
  );
}
