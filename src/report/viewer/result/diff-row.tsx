import { useMemo } from "preact/hooks";
import { type Json, stringifyJson } from "../../../util/json.js";
import { type Change, changesBetween } from "../analysis/changes.js";
import type { ComparedRow } from "../analysis/compared-rows.js";
import { Paged, Path, Text } from "../parts/text.js";

export type Side = "left" | "right";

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

export function DiffRow({ row }: { row: ComparedRow }) {
  const changes = useMemo(() => listChanges(row), [row]);
  const cell = (side: Side, Mark: "del" | "ins") => (
    <td>
      {row[side] === undefined ? (
        <em class="muted">{row.open === side ? "not checked" : "nothing"}</em>
      ) : (
        <pre>
          {changes.map(({ same, [side]: text }, index) =>
            same ? (
              <Text key={index} text={text} keep={EQUAL_KEPT} />
            ) : !text ? (
              <span key={index} class="gap" />
            ) : (
              <Mark key={index}>
                <Text
                  text={text}
                  reveal={!text.trim() || (changes.length > 1 && text.length <= REVEAL_UP_TO)}
                />
              </Mark>
            ),
          )}
        </pre>
      )}
    </td>
  );
  return (
    <tr class={row.differs ? "differs" : undefined} data-path={row.path}>
      <th scope="row">
        {row.differs && <span class="unequal">≠ </span>}
        <Path path={row.path} />
      </th>
      {cell("left", "del")}
      {cell("right", "ins")}
    </tr>
  );
}

/** A table with a head for each of its two sides. */
export function DiffTable({ heads, rows }: { heads: string[]; rows: ComparedRow[] }) {
  return (
    <Paged items={rows} size={50}>
      {(shown) => (
        <table>
          <thead>
            <tr>
              {["Field", ...heads].map((head) => (
                <th key={head} scope="col">
                  {head}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, index) => (
              <DiffRow key={index} row={row} />
            ))}
          </tbody>
        </table>
      )}
    </Paged>
  );
}
