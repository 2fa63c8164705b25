import { useMemo } from "preact/hooks";
import { type Result, STATUSES } from "../../model/result.js";
import { plural } from "../../model/text.js";
import { Detail } from "./detail.js";
import { Grid, type Row } from "./grid.js";
import { SIGNS } from "./status.js";
import { useViewState, type ViewState } from "./url-state.js";

const gravity = ({ status, findings }: Result): number =>
  STATUSES.indexOf(status) - (findings.some(({ expected, caused_by }) => !expected && !caused_by) ? 0.5 : 0);

/** One row for each case, the gravest first. */
function rowsOf(results: Result[]): Row[] {
  const rows = new Map<string, Row>();
  for (const result of results) {
    const row = rows.get(result.case) ?? { id: result.case, title: result.title, results: [] };
    row.results.push(result);
    rows.set(result.case, row);
  }
  const worst = (row: Row): number => Math.min(...row.results.map(gravity));
  return [...rows.values()].sort((a, b) => worst(a) - worst(b));
}

function matches(result: Result, { status, q = "" }: ViewState): boolean {
  const words = [
    result.case,
    result.title,
    result.format,
    ...result.tags,
    result.conversation,
    ...result.findings.flatMap(({ rule, layer }) => [rule, layer]),
  ];
  return (!status || result.status === status) && words.join(" ").toLowerCase().includes(q.toLowerCase());
}

export function App({ results }: { results: Result[] }) {
  const [state, setState] = useViewState();
  const allRows = useMemo(() => rowsOf(results), [results]);
  const targets = useMemo(() => [...new Set(results.map(({ target }) => target))], [results]);
  const rows = allRows.filter((row) => row.results.some((result) => matches(result, state)));
  const selected =
    results.find((result) => result.case === state.case && result.target === state.target) ??
    rows[0]?.results.filter((result) => matches(result, state)).sort((a, b) => gravity(a) - gravity(b))[0];

  return (
    <>
      <header>
        <h1>conform</h1>
        <p class="muted">
          {plural(allRows.length, "case")} on {plural(targets.length, "target")}
        </p>
        <fieldset class="filters" aria-label="Filter by status">
          {STATUSES.map((status) => {
            const count = results.filter((result) => result.status === status).length;
            const pressed = state.status === status;
            const toggle = (): void => setState({ q: state.q, status: pressed ? undefined : status });
            return (
              count > 0 && (
                <button
                  key={status}
                  type="button"
                  class={`badge ${status}`}
                  aria-pressed={pressed}
                  onClick={toggle}
                >
                  <span aria-hidden="true">{SIGNS[status]}</span> {count} {status}
                </button>
              )
            );
          })}
        </fieldset>
        <input
          type="search"
          aria-label="Search"
          placeholder="Case, tag, format, rule or layer"
          value={state.q ?? ""}
          onInput={(event) => setState({ status: state.status, q: event.currentTarget.value })}
        />
      </header>
      <main>
        <Grid rows={rows} targets={targets} selected={selected} state={state} />
        {selected && <Detail key={`${selected.case}\n${selected.target}`} result={selected} />}
      </main>
    </>
  );
}
