import { groupBy } from "../../../util/group-by.js";
import type { Entry } from "../../page/entry.js";
import { reasonOf } from "../data/run.js";
import { link, NO_FILTERS, selecting } from "../data/url-state.js";
import { Sign } from "../parts/status.js";
import { ResultCount, RowList } from "./row-list.js";

/** Results that were blocked or skipped or could not run, by their reason. */
export function NotChecked({ title, entries }: { title: string; entries: Entry[] }) {
  const groups = [...groupBy(entries, (entry) => `${entry.status} ${reasonOf(entry)}`).values()]
    .flatMap(([first, ...rest]) => (first ? [{ first, count: rest.length + 1 }] : []))
    .sort((a, b) => a.first.status.localeCompare(b.first.status) || b.count - a.count);
  return (
    <RowList title={title} items={groups} size={4}>
      {({ first, count }) => (
        <a
          class={`problem ${first.status}`}
          href={link({
            ...(first.status === "error" && NO_FILTERS),
            ...selecting(first),
            status: first.status,
            reason: reasonOf(first),
          })}
        >
          <Sign tone={first.status} />
          <span>
            <strong class="rule">{first.status}</strong>
            <span class="message">{count === 1 ? first.reason : reasonOf(first)}</span>
          </span>
          <ResultCount count={count} />
        </a>
      )}
    </RowList>
  );
}
