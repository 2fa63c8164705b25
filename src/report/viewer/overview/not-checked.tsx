import { hasVerdict } from "../../../core/result.js";
import { groupBy } from "../../../util/group-by.js";
import type { Entry } from "../../page/entry.js";
import { reasonOf } from "../data/run.js";
import { selecting, useNavigation } from "../data/url-state.js";
import { Sign } from "../parts/status.js";
import { ResultCount, RowList } from "./row-list.js";

export const isUnchecked = ({ status }: Entry): boolean => !hasVerdict(status);

/** Results that were blocked or skipped or could not run, by their reason. */
export function NotChecked({ entries }: { entries: Entry[] }) {
  const { link } = useNavigation();
  const groups = [
    ...groupBy(entries.filter(isUnchecked), (entry) => `${entry.status} ${reasonOf(entry)}`).values(),
  ]
    .flatMap(([first, ...rest]) => (first ? [{ first, count: rest.length + 1 }] : []))
    .sort((a, b) => a.first.status.localeCompare(b.first.status) || b.count - a.count);
  return (
    <RowList title="Not checked" items={groups} size={4}>
      {({ first, count }) => (
        <a
          class={`problem ${first.status}`}
          href={link({ ...selecting(first), status: first.status, reason: reasonOf(first) })}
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
