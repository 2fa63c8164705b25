import { useState } from "preact/hooks";
import type { Result } from "../../model/result.js";
import { StatusBadge } from "./status.js";
import { linkTo, type ViewState } from "./url-state.js";

const PAGE = 200;
/** With more targets than this, cells show only their sign. */
const COMPACT_OVER = 3;

export interface Row {
  id: string;
  title?: string;
  results: Result[];
}

interface Props {
  rows: Row[];
  targets: string[];
  selected?: Result;
  state: ViewState;
}

export function Grid({ rows, targets, selected, state }: Props) {
  const [limit, setLimit] = useState(PAGE);
  const link = (result?: Result): string => linkTo({ ...state, case: result?.case, target: result?.target });
  return (
    <nav class={targets.length > COMPACT_OVER ? "grid compact" : "grid"} aria-label="Cases by targets">
      <table>
        <thead>
          <tr>
            <th scope="col">Case</th>
            {targets.map((target) => (
              <th key={target} scope="col" title={target}>
                {target}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map(({ id, title, results }) => (
            <tr key={id} class={id === selected?.case ? "selected" : undefined}>
              <th scope="row">
                <a href={link(results.find(({ status }) => status === "fail") ?? results[0])} tabIndex={-1}>
                  {id}
                  <small>{title}</small>
                </a>
              </th>
              {targets.map((target) => {
                const result = results.find((each) => each.target === target);
                return (
                  <td key={target}>
                    {result && (
                      <a
                        href={link(result)}
                        aria-current={result === selected}
                        aria-label={`${id} on ${target}: ${result.status}`}
                      >
                        <StatusBadge result={result} />
                      </a>
                    )}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p class="muted">No case matches.</p>}
      {rows.length > limit && (
        <button type="button" onClick={() => setLimit(limit + PAGE)}>
          Show more ({rows.length - limit} left)
        </button>
      )}
    </nav>
  );
}
