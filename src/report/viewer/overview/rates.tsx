import type { Rate } from "../../../core/result.js";
import type { Entry } from "../../page/entry.js";
import { targetName } from "../data/source.js";
import { link, selecting } from "../data/url-state.js";
import { RowList } from "./row-list.js";

const NOTE = "The dot is the share of runs that passed, and the bar its 95% interval.";

const percent = (share: number): string => `${Math.round(100 * share)}%`;
const shareOf = ({ passed, runs }: Rate): number => (runs > 0 ? passed / runs : 0);

export function RateBar({ rate }: { rate: Rate }) {
  const { passed, runs, low, high } = rate;
  return (
    <span class="rate">
      <span class="interval" aria-hidden="true">
        <i style={{ left: percent(low), width: percent(high - low) }} />
        <b style={{ left: percent(shareOf(rate)) }} />
      </span>
      <span>
        <b>
          {passed} of {runs}
        </b>{" "}
        <span class="muted">
          ({percent(low)} to {percent(high)})
        </span>
      </span>
    </span>
  );
}

export function Rates({ entries }: { entries: Entry[] }) {
  const rated = entries
    .flatMap((entry) => (entry.rate ? [{ entry, rate: entry.rate }] : []))
    .sort((a, b) => shareOf(a.rate) - shareOf(b.rate));
  return (
    <RowList title="Pass rates" items={rated} size={20} note={NOTE}>
      {({ entry, rate }) => (
        <a class="rated" href={link(selecting(entry))}>
          <span>
            {entry.case} <span class="muted">on {targetName(entry.target)}</span>
          </span>
          <RateBar rate={rate} />
        </a>
      )}
    </RowList>
  );
}
