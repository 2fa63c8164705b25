// How the columns of a run differ: what an upgrade broke or mended, and where engines disagree.
import { type Column, hasVerdict, type Result, type Status } from "../core/result.js";
import type { ColumnNames } from "./column-names.js";

/** Cases that fare alike. */
export interface CaseGroup {
  /** Names it in the page's address. */
  key: string;
  kind: "worse" | "better" | "both" | "unchecked" | "disagreement";
  /** What follows the number of cases, such as "worse". */
  words: string;
  /** The columns whose results show it. */
  targets: string[];
  cases: string[];
}

export interface Comparison {
  title: string;
  /** It is of two versions of one engine, and not of several engines. */
  isUpgrade: boolean;
  groups: CaseGroup[];
  /** Some case has a verdict on both sides. Without one, nothing can be said to agree. */
  hasCommonCase: boolean;
}

/** By label. */
type Statuses = Map<string, Status>;

const ON_ONLY_ONE = "checked on only one";

const countEngines = (columns: readonly Column[]): number =>
  new Set(columns.map(({ engine }) => engine?.name)).size;

function classifyChange(before?: Status, after?: Status): CaseGroup["kind"] | undefined {
  if (before === undefined || after === undefined) return undefined;
  if (hasVerdict(before) !== hasVerdict(after)) return "unchecked";
  if (after === "fail") return before === "fail" ? "both" : "worse";
  return before === "fail" ? "better" : undefined;
}

/** Keeps one status for each case and column. */
export class StatusTable {
  readonly #rows = new Map<string, Statuses>();

  add({ case: id, target, status }: Pick<Result, "case" | "target" | "status">): void {
    this.#rows.set(id, (this.#rows.get(id) ?? new Map()).set(target, status));
  }

  /** Each column is held against the last one before it that is of the same engine. */
  compare(columns: readonly Column[], names: ColumnNames): Comparison[] {
    const name = (label: string): string => names.get(label) ?? label;
    const upgrades = columns.flatMap(({ label, engine }, index) => {
      const before = columns.slice(0, index).findLast((other) => other.engine?.name === engine?.name);
      return before && this.#sharesCases([before.label, label])
        ? this.#upgrade(before.label, label, `${index}`, name)
        : [];
    });
    const labels = columns.map(({ label }) => label);
    if (countEngines(columns) < 2 || !this.#sharesCases(labels)) return upgrades;
    return [...upgrades, this.#disagreements(columns, name)];
  }

  #sharesCases(labels: string[]): boolean {
    return [...this.#rows.values()].some((row) => labels.filter((label) => row.has(label)).length > 1);
  }

  #upgrade(before: string, after: string, place: string, name: (label: string) => string): Comparison {
    const group = (kind: CaseGroup["kind"], words: string, targets: string[]): CaseGroup => ({
      key: `${kind}-${place}`,
      kind,
      words,
      targets,
      cases: [...this.#rows]
        .filter(([, row]) => classifyChange(row.get(before), row.get(after)) === kind)
        .map(([id]) => id),
    });
    const unchecked = group("unchecked", ON_ONLY_ONE, [before, after]);
    return {
      title: `${name(after)} against ${name(before)}`,
      isUpgrade: true,
      hasCommonCase: [...this.#rows.values()].some(
        (row) => hasVerdict(row.get(before)) && hasVerdict(row.get(after)),
      ),
      groups: [
        group("worse", "worse", [after]),
        group("better", "better", [before]),
        group("both", "failing on both", [before, after]),
        ...(unchecked.cases.length > 0 ? [unchecked] : []),
      ],
    };
  }

  /** One group for each set of columns that fail a case together. */
  #disagreements(columns: readonly Column[], name: (label: string) => string): Comparison {
    const labels = columns.map(({ label }) => label);
    const groups = new Map<string, CaseGroup>();
    const unchecked: CaseGroup = {
      key: "unchecked",
      kind: "unchecked",
      words: ON_ONLY_ONE,
      targets: labels,
      cases: [],
    };
    let hasCommonCase = false;
    for (const [id, row] of this.#rows) {
      const checkedBy = countEngines(columns.filter(({ label }) => hasVerdict(row.get(label))));
      const givenTo = countEngines(columns.filter(({ label }) => row.has(label)));
      if (checkedBy === 1 && givenTo > 1) unchecked.cases.push(id);
      if (checkedBy < 2) continue;
      hasCommonCase = true;
      const targets = labels.filter((label) => row.get(label) === "fail");
      const passes = labels.some((label) => row.get(label) === "pass");
      if (targets.length === 0) continue;
      const key = passes ? `only-${targets.map((label) => labels.indexOf(label)).join("-")}` : "all";
      const group = groups.get(key) ?? {
        key,
        kind: passes ? "disagreement" : "both",
        words: passes ? `failing only on ${targets.map(name).join(" and ")}` : "failing wherever checked",
        targets: passes ? targets : labels,
        cases: [],
      };
      group.cases.push(id);
      groups.set(key, group);
    }
    const comesLast = ({ kind }: CaseGroup): number => Number(kind === "both");
    const sorted = [...groups.values()].sort(
      (a, b) => comesLast(a) - comesLast(b) || b.cases.length - a.cases.length,
    );
    return {
      title: "Where the engines disagree",
      isUpgrade: false,
      hasCommonCase,
      groups: [...sorted, ...(unchecked.cases.length > 0 ? [unchecked] : [])],
    };
  }
}

export const describeGroup = ({ cases, words }: CaseGroup): string => `${cases.length} ${words}`;

/** What follows the title. Undefined where the groups say it all. */
export function summarise({ isUpgrade, hasCommonCase, groups }: Comparison): string | undefined {
  if (!hasCommonCase) return "no case was checked on both";
  if (isUpgrade) return groups.map(describeGroup).join(", ");
  return groups.every(({ kind }) => kind === "unchecked") ? "nowhere" : undefined;
}
