import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { type Json, stringifyJson } from "../../../util/json.js";
import { type Change, changesBetween } from "../analysis/changes.js";
import type { ComparedRow } from "../analysis/compared-rows.js";
import { Path, Text, usePaged } from "../parts/text.js";

export type Side = "left" | "right";

const MARKS = { left: "del", right: "ins" } as const;
const EQUAL_KEPT = 160;
const REVEAL_UP_TO = 12;

function listChanges({ path, left, right, differs }: ComparedRow): Change[] {
  // Strings show bare, unless quotes are what tells "3" from 3, or "" from nothing.
  const bare = [left, right].every(
    (value) => value === undefined || (typeof value === "string" && value !== ""),
  );
  const text = (value?: Json): string =>
    value === undefined ? "" : bare ? String(value) : stringifyJson(value, 2);
  const whole = { same: !differs, left: text(left), right: text(right) };
  return differs && bare && path !== "finish_reason" ? changesBetween(whole.left, whole.right) : [whole];
}

function DiffRow({ row }: { row: ComparedRow }) {
  const changes = useMemo(() => listChanges(row), [row]);
  function showChange({ same, ...texts }: Change, side: Side) {
    const [text, Mark] = [texts[side], MARKS[side]];
    if (same) return <Text text={text} keep={EQUAL_KEPT} />;
    if (!text) return <span class="gap" />;
    const isSmall = changes.length > 1 && text.length <= REVEAL_UP_TO;
    return (
      <Mark>
        <Text text={text} reveal={isSmall || !text.trim()} />
      </Mark>
    );
  }
  const cell = (side: Side) =>
    row[side] === undefined ? (
      <em class="muted">{row.open === side ? "not checked" : "nothing"}</em>
    ) : (
      <pre>{changes.map((change) => showChange(change, side))}</pre>
    );
  return (
    <tr class={row.differs ? "differs" : undefined} data-path={row.path}>
      <th scope="row">
        {row.differs && <span class="unequal">≠ </span>}
        <Path path={row.path} />
      </th>
      <td>{cell("left")}</td>
      <td>{cell("right")}</td>
    </tr>
  );
}

interface TableProps {
  /** One for each of the two sides. */
  heads: ComponentChildren[];
  rows: ComparedRow[];
  /** How many rows are shown at first. */
  size?: number;
}

export function DiffTable({ heads, rows, size = 50 }: TableProps) {
  const [shown, more] = usePaged(rows, size);
  return (
    <div class="card">
      <table>
        <thead>
          <tr>
            {["Field", ...heads].map((head, index) => (
              <th key={index} scope="col">
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <DiffRow key={`${row.path} ${index}`} row={row} />
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}
