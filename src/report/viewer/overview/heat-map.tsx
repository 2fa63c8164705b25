import { groupBy } from "../../../util/group-by.js";
import type { Entry } from "../../page/entry.js";
import { NO_FORMAT, statusOf } from "../data/run.js";
import { targetName } from "../data/source.js";
import { link, NO_SELECTION } from "../data/url-state.js";
import { Sign, TONES } from "../parts/status.js";

function Cell({ format, target, entries }: { format: string; target: string; entries: Entry[] }) {
  const groups = groupBy(entries, statusOf);
  const counts = TONES.map((tone) => [tone, groups.get(tone)?.length ?? 0] as const).filter(
    ([, count]) => count > 0,
  );
  // A skip says nothing of a format that also has passes.
  const [tone, count] = counts.find(([tone]) => tone !== "skip") ?? counts[0] ?? [];
  if (!tone || !count) return <td />;
  const words = `${format} on ${targetName(target)}: ${counts.map(([tone, count]) => `${count} ${tone}`).join(", ")}`;
  return (
    <td>
      <a
        class={`heat ${tone}`}
        style={{ "--share": tone === "pass" || tone === "skip" ? 0 : count / entries.length }}
        href={link({ ...NO_SELECTION, format, target })}
        title={words}
      >
        <span class="unseen">{words}. </span>
        <Sign tone={tone} />
        <b>{count}</b>
        {count < entries.length && <span>/{entries.length}</span>}
      </a>
    </td>
  );
}

export function HeatMap({ entries, targets }: { entries: Entry[]; targets: string[] }) {
  const formats = [...groupBy(entries, ({ format }) => format ?? NO_FORMAT)].sort(([a], [b]) =>
    a.localeCompare(b),
  );
  return (
    <section class="heat-map" aria-label="Formats by targets">
      <h3>Formats by targets</h3>
      <div class="card">
        <table>
          <thead>
            <tr>
              <th scope="col">Format</th>
              {targets.map((target) => (
                <th key={target} scope="col" title={target}>
                  {targetName(target)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {formats.map(([format, own]) => {
              const byTarget = groupBy(own, ({ target }) => target);
              return (
                <tr key={format}>
                  <th scope="row">{format}</th>
                  {targets.map((target) => (
                    <Cell key={target} format={format} target={target} entries={byTarget.get(target) ?? []} />
                  ))}
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      <p class="note">A cell counts its gravest status. The stronger its colour, the larger that share.</p>
    </section>
  );
}
