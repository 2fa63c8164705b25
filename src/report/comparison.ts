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
}

/** By label. */
type Statuses = Map<string, Status>;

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
    const engines = new Set(columns.map(({ engine }) => engine?.name));
    if (engines.size < 2 || !this.#sharesCases(labels)) return upgrades;
    return [...upgrades, this.#disagreements(labels, name)];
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
    const unchecked = group("unchecked", "checked on only one", [before, after]);
    return {
      title: `${name(after)} against ${name(before)}`,
      isUpgrade: true,
      groups: [
        group("worse", "worse", [after]),
        group("better", "better", [before]),
        group("both", "failing on both", [before, after]),
        ...(unchecked.cases.length > 0 ? [unchecked] : []),
      ],
    };
  }

  /** One group for each set of columns that fail a case together. */
  #disagreements(labels: string[], name: (label: string) => string): Comparison {
    const groups = new Map<string, CaseGroup>();
    for (const [id, row] of this.#rows) {
      const targets = labels.filter((label) => row.get(label) === "fail");
      const passes = labels.some((label) => row.get(label) === "pass");
      if (targets.length < (passes ? 1 : 2)) continue;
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
    return {
      title: "Where the engines disagree",
      isUpgrade: false,
      groups: [...groups.values()].sort(
        (a, b) => comesLast(a) - comesLast(b) || b.cases.length - a.cases.length,
      ),
    };
  }
}

export const describeGroup = ({ cases, words }: CaseGroup): string => `${cases.length} ${words}`;

export const summariseGroups = ({ groups }: Comparison): string =>
  groups.map(describeGroup).join(", ") || "nowhere";
