// The entries of a run, arranged for the list, the filters and the overview.
import { fingerprintOf, STATUSES } from "../../../core/result.js";
import type { Entry, Fault } from "../../page/entry.js";
import { FACETS, type Facet, type Filters } from "./url-state.js";

export interface Row {
  id: string;
  /** By target. */
  entries: Map<string, Entry>;
}

export const NO_FORMAT = "unknown";

export const faultsOf = ({ faults }: Entry): Fault[] => faults.filter(({ expected }) => !expected);

export const isWarned = (entry: Entry): boolean => entry.status === "pass" && faultsOf(entry).length > 0;

/** Lower is graver. A first fault comes before its consequences, and a known failure after both. */
export function gravity(entry: Entry): number {
  const own = faultsOf(entry).some(({ caused_by }) => !caused_by);
  const rank = isWarned(entry) ? STATUSES.indexOf("skip") - 0.5 : STATUSES.indexOf(entry.status);
  return (
    rank + (entry.baseline === "known" ? 0.3 : 0) + (own ? 0 : 0.1) - (entry.baseline === "fixed" ? 0.2 : 0)
  );
}

export const gravest = (entries: Entry[]): Entry | undefined =>
  entries.reduce<Entry | undefined>(
    (worst, entry) => (worst && gravity(worst) <= gravity(entry) ? worst : entry),
    undefined,
  );

export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export class Run {
  readonly rows = new Map<string, Row>();
  readonly targets: string[];
  readonly #words = new WeakMap<Entry, string>();

  constructor(
    readonly entries: Entry[],
    labels: string[],
  ) {
    for (const entry of entries) {
      const row = this.rows.get(entry.case) ?? { id: entry.case, entries: new Map() };
      this.rows.set(entry.case, row);
      row.entries.set(entry.target, entry);
    }
    const used = new Set(entries.map(({ target }) => target));
    this.targets = [...new Set([...labels.filter((label) => used.has(label)), ...used])];
  }

  entry(id: string, target: string): Entry | undefined {
    return this.rows.get(id)?.entries.get(target);
  }

  /** The fault of an earlier exchange from which this one follows, or else itself. */
  describeError(entry: Entry, fault: Fault): [Entry, Fault] {
    const { case: id, rule = "" } = fault.caused_by ?? {};
    const earlier = id === undefined || id === entry.case ? undefined : this.entry(id, entry.target);
    const cause = earlier?.faults.find((each) => each.rule === rule || each.leadsTo?.includes(rule));
    return earlier && cause ? [earlier, cause] : [entry, fault];
  }

  valuesOf(entry: Entry, facet: Facet): string[] {
    if (facet === "rule") return this.#blamed(entry).flatMap(({ rule, leadsTo = [] }) => [rule, ...leadsTo]);
    if (facet === "layer") return this.#blamed(entry).map(({ layer }) => layer);
    if (facet === "fault") return this.#blamed(entry).map(fingerprintOf);
    if (facet === "format") return [entry.format ?? NO_FORMAT];
    if (facet === "tag") return entry.tags;
    return entry[facet] === undefined ? [] : [entry[facet]];
  }

  matching(filters: Filters): Entry[] {
    const { status, rule, layer, q = "" } = filters;
    const words = q.toLowerCase().split(/\s+/).filter(Boolean);
    const facets = FACETS.filter((facet) => filters[facet]);
    // A rule and a layer together must be those of one fault.
    const isBoth = (fault: Fault): boolean =>
      fault.layer === layer && [fault.rule, ...(fault.leadsTo ?? [])].includes(rule ?? "");
    return this.entries.filter(
      (entry) =>
        (!status || entry.status === status || (status === "warning" && isWarned(entry))) &&
        facets.every((facet) => this.valuesOf(entry, facet).includes(filters[facet] ?? "")) &&
        (!rule || !layer || this.#blamed(entry).some(isBoth)) &&
        words.every((word) => this.#wordsOf(entry).includes(word)),
    );
  }

  #blamed(entry: Entry): Fault[] {
    return entry.faults.flatMap((fault) =>
      fault.caused_by ? [fault, this.describeError(entry, fault)[1]] : [fault],
    );
  }

  #wordsOf(entry: Entry): string {
    let words = this.#words.get(entry);
    if (words === undefined) {
      const faults = entry.faults.flatMap(({ rule, layer, message, leadsTo = [] }) => [
        rule,
        layer,
        message,
        ...leadsTo,
      ]);
      const { title, format, conversation, tags, calls = [] } = entry;
      words = [entry.case, title, format, conversation, ...tags, ...calls, ...faults]
        .join("\n")
        .toLowerCase();
      this.#words.set(entry, words);
    }
    return words;
  }
}

export const ORDERS = { gravest: "Gravest first", run: "In order", newest: "Newest first" };

/** One entry for each case that has any: its gravest. */
export function listed(entries: Entry[], order: string): Entry[] {
  const leads = [...groupBy(entries, (entry) => entry.case).values()].flatMap(
    (group) => gravest(group) ?? [],
  );
  if (order === "run") return leads;
  if (order === "newest") return leads.reverse();
  return leads
    .map((entry) => ({ entry, rank: gravity(entry) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ entry }) => entry);
}
