import type { Entry } from "../../page/entry.js";
import { NO_SELECTION, selecting, useNavigation } from "../data/url-state.js";
import { counted, Sign } from "../parts/status.js";

const SHOWN = 3;
const KINDS = [
  ["new", "new", "fail"],
  ["lost", "no longer checked", "fail"],
  ["fixed", "fixed", "pass"],
  ["known", "still failing", "skip"],
] as const;

export function Baseline({ entries }: { entries: Entry[] }) {
  const { link } = useNavigation();
  if (!entries.some(({ baseline }) => baseline)) return null;
  return (
    <section aria-label="Against the baseline">
      <h3>Against the baseline</h3>
      <div class="baseline">
        {KINDS.map(([kind, name, tone]) => {
          const own = entries.filter(({ baseline }) => baseline === kind);
          if (kind === "lost" && own.length === 0) return null;
          const all = link({ ...NO_SELECTION, baseline: kind });
          return (
            <div key={kind} class={`card ${own.length > 0 ? tone : "skip"}`}>
              <a class="figure" href={all}>
                <b>{counted(own.length)}</b> {name}{" "}
                {own.length > 0 && kind !== "known" && <Sign tone={tone} />}
              </a>
              <ul>
                {own.slice(0, SHOWN).map((entry) => (
                  <li key={`${entry.case} ${entry.target}`}>
                    <a href={link(selecting(entry))} title={entry.case}>
                      {entry.case}
                    </a>
                    <span class="muted">{entry.target}</span>
                  </li>
                ))}
                {own.length > SHOWN && (
                  <li>
                    <a class="muted" href={all}>
                      and {counted(own.length - SHOWN)} more
                    </a>
                  </li>
                )}
              </ul>
            </div>
          );
        })}
      </div>
    </section>
  );
}
