// Any two of a case's replies and expectations, field by field.
import { useMemo } from "preact/hooks";
import type { Expectation } from "../../../core/expectation.js";
import type { Failure } from "../../../core/observation.js";
import type { PageResult } from "../../page/entry.js";
import { comparedRows, sideOf } from "../analysis/compared-rows.js";
import { loadResult, targetName } from "../data/source.js";
import { navigate, urlState } from "../data/url-state.js";
import { useLoaded } from "../data/use-loaded.js";
import { Select } from "../parts/select.js";
import { counted, Sign } from "../parts/status.js";
import { Prose } from "../parts/text.js";
import { DiffTable, type Side } from "./diff-table.js";
import { useFaultInSight } from "./pointing.js";
import { byImportance, type Shown } from "./shown.js";

/** Of more rows than are shown at first, those that differ come first. */
const ROWS = 200;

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
  const others = useLoaded(entry, () =>
    Promise.all(siblings.map((sibling) => (sibling === entry ? result : loadResult(sibling)))),
  );
  const choices = useMemo(
    () => choicesOf(result, others.value?.filter((each) => each !== undefined) ?? [result]),
    [others.value],
  );
  const find = (id?: string): Choice | undefined => choices.find((choice) => choice.id === id);
  const right = find(urlState.right) ?? find(idOf(result.target, attempt?.mode)) ?? choices.at(-1);
  // Where a stream parts from the whole reply, that is the comparison to see.
  const first =
    byImportance(result)[0]?.rule === "stream-differs"
      ? find(idOf(result.target, result.attempts[0]?.mode))
      : undefined;
  const left = find(urlState.left) ?? first ?? choices.find((choice) => choice !== right);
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
  const ordered = rows.length > ROWS ? [...differing, ...rows.filter(({ differs }) => !differs)] : rows;
  const chooser = (side: Side, { id, error }: Choice) => (
    <>
      <Select
        label={`The ${side} column`}
        value={id}
        options={choices.map((choice) => [choice.id, choice.name])}
        choose={(chosen) => navigate({ left: left.id, right: right.id, [side]: chosen })}
      />
      {error && <Prose class="broken" text={`${error.status ?? error.kind}: ${error.message}`} keep={120} />}
    </>
  );
  return (
    <section class="diff" aria-label="Diff" ref={section}>
      <Verdict differing={differing.length} all={rows.length} hasError={Boolean(left.error ?? right.error)} />
      <DiffTable heads={[chooser("left", left), chooser("right", right)]} rows={ordered} size={ROWS} />
    </section>
  );
}
