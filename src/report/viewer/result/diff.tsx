// Any two of a case's replies and expectations, field by field.
import { useMemo } from "preact/hooks";
import type { Expectation } from "../../../core/expectation.js";
import type { Failure } from "../../../core/observation.js";
import type { PageResult } from "../../page/entry.js";
import { comparedRows, sideOf } from "../analysis/compared-rows.js";
import { loadResult, targetName } from "../data/source.js";
import { useNavigation } from "../data/url-state.js";
import { useLoaded } from "../data/use-loaded.js";
import { Select } from "../parts/select.js";
import { counted, Sign } from "../parts/status.js";
import { Paged, Text } from "../parts/text.js";
import { DiffRow, type Side } from "./diff-row.js";
import { useFaultInSight } from "./pointing.js";
import { byImportance, type Shown } from "./shown.js";

interface Choice {
  id: string;
  name: string;
  fields: Expectation;
  /** Where a case has matchers: its expectation, with the values of this reply that fit them. */
  fitted?: Expectation;
  error?: Failure;
}

const idOf = (target: string, mode = ""): string => `${target}/${mode}`;

function choicesOf(own: PageResult, all: PageResult[]): Choice[] {
  const { expected, expected_from: source } = own;
  const name = source === "case" ? "Expected by the case" : "Read by the reference parser";
  const replies = all
    .filter(({ status }) => status !== "blocked")
    .flatMap(({ target, attempts, expected, expected_from }) =>
      attempts.map((attempt) => ({
        id: idOf(target, attempt.mode),
        name: `${targetName(target)}, ${attempt.mode}`,
        fields: sideOf(attempt),
        fitted:
          expected_from === "case" || target === own.target ? (attempt.expected ?? expected) : undefined,
        error: attempt.error,
      })),
    );
  return [
    ...(expected && Object.keys(expected).length > 0 ? [{ id: "expected", name, fields: expected }] : []),
    ...replies,
  ];
}

const fieldsOf = (choice: Choice, other: Choice): Expectation =>
  (choice.id === "expected" && other.fitted) || choice.fields;

function Verdict({ differing, all, hasError }: { differing: number; all: number; hasError: boolean }) {
  if (differing > 0)
    return (
      <p class="verdict">
        {counted(differing, "field")} of {counted(all)} {differing === 1 ? "differs" : "differ"}.
      </p>
    );
  const tone = hasError ? "fail" : "pass";
  return (
    <p class={`verdict ${tone}`}>
      <Sign tone={tone} /> No field differs{hasError && ", but a reply ended in an error"}.
    </p>
  );
}

export function Diff({ entry, siblings, result, attempt }: Shown) {
  const { state, set } = useNavigation();
  const others = useLoaded(entry, () =>
    Promise.all(siblings.map((sibling) => (sibling === entry ? result : loadResult(sibling)))),
  );
  const choices = useMemo(
    () => choicesOf(result, others.value?.filter((each) => each !== undefined) ?? [result]),
    [others.value],
  );
  const find = (id?: string): Choice | undefined => choices.find((choice) => choice.id === id);
  const right = find(state.right) ?? find(idOf(result.target, attempt?.mode)) ?? choices.at(-1);
  // Where a stream parts from the whole reply, that is the comparison to see.
  const first =
    byImportance(result)[0]?.rule === "stream-differs"
      ? find(idOf(result.target, result.attempts[0]?.mode))
      : undefined;
  const left = find(state.left) ?? first ?? choices.find((choice) => choice !== right);
  const rows = useMemo(
    () => (left && right ? comparedRows(fieldsOf(left, right), fieldsOf(right, left)) : []),
    [left, right],
  );
  const section = useFaultInSight<HTMLElement>(others.done);
  if (!others.done) return null;
  if (!left || !right)
    return (
      <p class="card empty">
        There is nothing to compare with: no expectation, no raw output and no second reply.
      </p>
    );
  const differing = rows.filter(({ differs }) => differs);
  const chooser = (side: Side, { id, error }: Choice) => (
    <th scope="col">
      <Select
        label={`The ${side} column`}
        value={id}
        options={choices.map((choice) => [choice.id, choice.name])}
        choose={(chosen) => set({ left: left.id, right: right.id, [side]: chosen })}
      />
      {error && (
        <p class="broken">
          <Text prose text={`${error.status ?? error.kind}: ${error.message}`} keep={120} />
        </p>
      )}
    </th>
  );
  return (
    <section class="diff" aria-label="Diff" ref={section}>
      <Verdict differing={differing.length} all={rows.length} hasError={Boolean(left.error ?? right.error)} />
      <Paged
        items={rows.length > 200 ? [...differing, ...rows.filter(({ differs }) => !differs)] : rows}
        size={200}
      >
        {(shown) => (
          <div class="card">
            <table>
              <thead>
                <tr>
                  <th scope="col">Field</th>
                  {chooser("left", left)}
                  {chooser("right", right)}
                </tr>
              </thead>
              <tbody>
                {shown.map((row, index) => (
                  <DiffRow key={`${left.id} ${right.id} ${index}`} row={row} />
                ))}
              </tbody>
            </table>
          </div>
        )}
      </Paged>
    </section>
  );
}
