// Cases by targets. Only the rows in sight are in the document, so its length does not matter.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { hasVerdict } from "../../core/result.js";
import type { Entry } from "../page/entry.js";
import { faultsOf, type Run } from "./data/run.js";
import { targetName } from "./data/source.js";
import { link, selecting } from "./data/url-state.js";
import { Sign, statusWords, toneOf } from "./parts/status.js";

/** In pixels, as in the style sheet. */
const ROW = 50;
const HEAD = 36;
const SPARE_ROWS = 6;

interface Props {
  run: Run;
  leads: Entry[];
  /** The results that the filters let through. */
  matching: Entry[];
  selected?: Entry;
}

/** Wide enough for each word of the names, as long as the result keeps most of the window. */
function columnWidth(names: string[]): number {
  const longest = Math.max(...names.flatMap((name) => name.split(" ")).map(({ length }) => length));
  return Math.max(44, Math.min(7 * longest + 6, 110, 300 / names.length));
}

/** The end of an id tells it from its neighbours, so it is the start that gives way. */
function CaseName({ id }: { id: string }) {
  const cut = Math.max(id.lastIndexOf("/") + 1, id.lastIndexOf("#"));
  return (
    <span class="case-name">
      <span class="muted">{id.slice(0, cut)}</span>
      <b>{id.slice(cut)}</b>
    </span>
  );
}

interface RowProps extends Pick<Props, "run" | "selected"> {
  lead: Entry;
  matches: Set<Entry>;
  index: number;
}

function CaseRow({ run, lead, matches, selected, index }: RowProps) {
  const [fault] = faultsOf(lead);
  return (
    <tr class={lead.case === selected?.case ? "selected" : undefined} aria-rowindex={index + 2}>
      <th scope="row">
        <a href={link(selecting(lead))} tabIndex={-1} title={`${lead.case}\n${lead.title ?? ""}`}>
          <CaseName id={lead.case} />
          <small class="one-line">
            {lead.baseline && lead.baseline !== "known" && (
              <span class={`tag ${lead.baseline}`}>{lead.baseline}</span>
            )}
            {fault && hasVerdict(lead.status)
              ? `${fault.rule} · ${fault.layer}`
              : (lead.status !== "pass" && lead.reason) || lead.title}
          </small>
        </a>
      </th>
      {run.targets.map((target) => {
        const entry = run.entry(lead.case, target);
        return (
          <td key={target}>
            {entry && (
              <a
                class={`cell ${toneOf(entry)}${matches.has(entry) ? "" : " aside"}`}
                href={link(selecting(entry))}
                aria-current={entry === selected}
                aria-label={`${entry.case} on ${targetName(target)}: ${statusWords(entry)}`}
                title={`${targetName(target)}: ${statusWords(entry)}`}
              >
                <Sign tone={toneOf(entry)} />
              </a>
            )}
          </td>
        );
      })}
    </tr>
  );
}

export function CaseList({ run, leads, matching, selected }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const at = leads.findIndex((lead) => lead.case === selected?.case);
  useLayoutEffect(() => {
    const list = scroller.current;
    if (!list || at < 0) return;
    const nearest = Math.min(at * ROW, Math.max(list.scrollTop, HEAD + (at + 1) * ROW - list.clientHeight));
    // After a jump, the row is easier to find near the top than at the very edge.
    list.scrollTop = Math.abs(nearest - list.scrollTop) > ROW ? (at - 3) * ROW : nearest;
  }, [selected?.case]);

  // Exchanges that arrive above the rows in sight must not move these.
  const before = useRef({ run, leads });
  useLayoutEffect(() => {
    const list = scroller.current;
    const [wasFirst] = before.current.leads;
    const added = run === before.current.run ? 0 : leads.findIndex((lead) => lead.case === wasFirst?.case);
    if (list && list.scrollTop > 0 && added > 0) list.scrollTop += added * ROW;
    before.current = { run, leads };
  }, [leads]);

  const matches = useMemo(() => new Set(matching), [matching]);
  const fit = Math.ceil(Math.max(innerHeight, screen.height) / ROW);
  const first = Math.max(0, Math.min(Math.floor(top / ROW), leads.length - fit) - SPARE_ROWS);
  const shown = leads.slice(first, first + fit + 2 * SPARE_ROWS);
  const padding = `${first * ROW}px 0 ${(leads.length - first - shown.length) * ROW}px`;
  return (
    <div class="case-list" ref={scroller} onScroll={({ currentTarget }) => setTop(currentTarget.scrollTop)}>
      <table
        aria-rowcount={leads.length + 1}
        style={{
          "--targets": run.targets.length,
          "--column": `${columnWidth(run.targets.map(targetName))}px`,
        }}
      >
        <thead>
          <tr aria-rowindex={1}>
            <th scope="col">Case</th>
            {run.targets.map((target) => (
              <th key={target} scope="col" title={target}>
                {targetName(target)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody style={{ padding }}>
          {shown.map((lead, index) => (
            <CaseRow
              key={lead.case}
              run={run}
              lead={lead}
              matches={matches}
              selected={selected}
              index={first + index}
            />
          ))}
        </tbody>
      </table>
      {leads.length === 0 && run.entries.length > 0 && <p class="empty">No case matches.</p>}
    </div>
  );
}
