import { useMemo, useState } from "preact/hooks";
import { type Json, stringifyJson } from "../../model/json.js";
import type { Result } from "../../model/result.js";
import { type ComparedRow, compare } from "./rows.js";
import { type Change, ChangedText, changesBetween } from "./text.js";

function changesOf({ path, expected, actual, differs }: ComparedRow): [expected: Change[], actual: Change[]] {
  // Strings show bare, unless quotes are what tells "3" from 3, or "" from nothing.
  const bare = [expected, actual].every(
    (value) => value === undefined || (typeof value === "string" && value !== ""),
  );
  const text = (value: Json | undefined): string =>
    value === undefined ? "" : bare ? String(value) : stringifyJson(value, 2);
  const [left, right] = [text(expected), text(actual)];
  if (!differs || !left || !right || path === "finish_reason")
    return [[{ value: left, removed: differs }], [{ value: right, added: differs }]];
  const changes = changesBetween(left, right);
  return [changes, changes];
}

function Row({ row }: { row: ComparedRow }) {
  const changes = useMemo(() => changesOf(row), [row]);
  const cell = (side: "expected" | "actual", sideChanges: Change[]) => (
    <td>
      {row[side] === undefined ? (
        <em class="muted">{side === "expected" && !row.checked ? "not checked" : "nothing"}</em>
      ) : (
        <pre>
          <ChangedText changes={sideChanges} side={side} />
        </pre>
      )}
    </td>
  );
  return (
    <tr class={row.differs ? "differs" : undefined}>
      <th scope="row">
        {row.differs && <span class="sign">≠ </span>}
        {row.path.split(/(?=\.)/).map((step, index) => (
          <span key={index}>
            <wbr />
            {step}
          </span>
        ))}
      </th>
      {cell("expected", changes[0])}
      {cell("actual", changes[1])}
    </tr>
  );
}

export function Comparison({ result }: { result: Result }) {
  const { attempts, findings, expected = {}, expected_from: source } = result;
  const faulty = (findings.find(({ severity }) => severity === "error") ?? findings[0])?.attempts?.[0];
  const [mode, setMode] = useState(faulty);
  const attempt = attempts.find((each) => each.mode === mode) ?? attempts[0];
  if (!attempt) return null;
  return (
    <section aria-label="Expected and actual">
      <h3>
        Expected and actual
        {attempts.length > 1 && (
          <span class="legend">
            {attempts.map((each) => (
              <button
                key={each.mode}
                type="button"
                aria-pressed={each === attempt}
                onClick={() => setMode(each.mode)}
              >
                {each.mode}
              </button>
            ))}
          </span>
        )}
      </h3>
      <table class="comparison">
        <thead>
          <tr>
            <th scope="col">Field</th>
            <th scope="col">
              Expected{source && (source === "case" ? " by the case" : " by the reference parser")}
            </th>
            <th scope="col">Actual, {attempt.mode}</th>
          </tr>
        </thead>
        <tbody>
          {compare(expected, attempt).map((row, index) => (
            <Row key={`${attempt.mode}${index}`} row={row} />
          ))}
        </tbody>
      </table>
    </section>
  );
}
