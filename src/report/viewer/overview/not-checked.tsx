import { hasVerdict } from "../../../core/result.js";
import type { Entry } from "../../page/entry.js";
import { groupBy, reasonOf } from "../data/run.js";
import { selecting, useNavigation } from "../data/url-state.js";
import { counted, Sign } from "../parts/status.js";
import { Paged } from "../parts/text.js";

export const isUnchecked = ({ status }: Entry): boolean => !hasVerdict(status);

/** Results that were blocked or skipped or could not run, by their reason. */
export function NotChecked({ entries }: { entries: Entry[] }) {
  const { link } = useNavigation();
  const groups = [
    ...groupBy(entries.filter(isUnchecked), (entry) => `${entry.status} ${reasonOf(entry)}`).values(),
  ]
    .flatMap(([first, ...rest]) => (first ? [{ first, count: rest.length + 1 }] : []))
    .sort((a, b) => a.first.status.localeCompare(b.first.status) || b.count - a.count);
  if (groups.length === 0) return null;
  return (
    <section aria-label="Not checked">
      <h3>Not checked</h3>
      <Paged items={groups} size={4}>
        {(shown) => (
          <ul class="card rows">
            {shown.map(({ first, count }) => (
              <li key={`${first.status} ${first.reason}`}>
                <a
                  class={`problem ${first.status}`}
                  href={link({ ...selecting(first), status: first.status, reason: reasonOf(first) })}
                >
                  <Sign tone={first.status} />
                  <span>
                    <strong class="rule">{first.status}</strong>
                    <span class="message">{count === 1 ? first.reason : reasonOf(first)}</span>
                  </span>
                  <span class="count">
                    <b>{counted(count)}</b> {count === 1 ? "result" : "results"}
                  </span>
                </a>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </section>
  );
}
