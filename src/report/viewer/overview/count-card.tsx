import type { Entry } from "../../page/entry.js";
import { targetName } from "../data/source.js";
import { type Filters, link, OVERVIEW, selecting } from "../data/url-state.js";
import { counted, Sign, type Tone } from "../parts/status.js";

const SHOWN = 3;

interface Props {
  /** What follows the number. */
  words: string;
  tone: Tone;
  /** One for each thing that is counted. */
  entries: Entry[];
  /** Lists them all. */
  filter: Filters;
  namesTargets?: boolean;
}

/** A number that opens its list, with the first of that list. */
export function CountCard({ words, tone, entries, filter, namesTargets }: Props) {
  const all = link({ ...OVERVIEW, ...filter });
  const isPlain = entries.length === 0 || tone === "skip";
  return (
    <div class={`card padded ${isPlain ? "skip" : tone}`}>
      <a class="figure" href={all}>
        <b>{counted(entries.length)}</b> {words} {!isPlain && <Sign tone={tone} />}
      </a>
      <ul>
        {entries.slice(0, SHOWN).map((entry) => (
          <li key={`${entry.case} ${entry.target}`}>
            <a href={link({ ...OVERVIEW, ...filter, ...selecting(entry) })} title={entry.case}>
              {entry.case}
            </a>
            {namesTargets && <span class="muted">{targetName(entry.target)}</span>}
          </li>
        ))}
        {entries.length > SHOWN && (
          <li>
            <a class="muted" href={all}>
              and {counted(entries.length - SHOWN)} more
            </a>
          </li>
        )}
      </ul>
    </div>
  );
}
