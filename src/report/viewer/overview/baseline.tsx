import type { Entry } from "../../page/entry.js";
import { listBaselineStates, NOT_RECHECKED, PARTLY_FIXED } from "../data/run.js";
import { about } from "../data/source.js";
import { CountCard } from "./count-card.js";

const STATES = [
  { state: "new", words: "new", tone: "fail", isRare: false },
  { state: "lost", words: "no longer checked", tone: "fail", isRare: true },
  { state: "fixed", words: "fixed", tone: "pass", isRare: false },
  { state: PARTLY_FIXED, words: PARTLY_FIXED, tone: "warning", isRare: true },
  { state: "known", words: "still failing", tone: "skip", isRare: false },
  { state: NOT_RECHECKED, words: "known to fail, and not checked now", tone: "skip", isRare: true },
] as const;

export function Baseline({ entries }: { entries: Entry[] }) {
  const marked = entries.filter((entry) => listBaselineStates(entry).length > 0);
  const { file, warning } = about.baseline ?? {};
  if (marked.length === 0 && !file) return null;
  const cards = STATES.map((card) => ({
    ...card,
    entries: marked.filter((entry) => listBaselineStates(entry).includes(card.state)),
  })).filter((card) => card.entries.length > 0 || !card.isRare);
  return (
    <section aria-label="Against the baseline">
      <h3>Against the baseline {file && <span class="muted">{file}</span>}</h3>
      {warning && (
        <p class="verdict" role="alert">
          <b>Warning:</b> {warning}.
        </p>
      )}
      <div class="counts">
        {cards.map(({ isRare, state, ...card }) => (
          <CountCard key={state} {...card} filter={{ baseline: state }} namesTargets />
        ))}
      </div>
    </section>
  );
}
