// The entries of a run, arranged for the list, the filters and the overview.
import { type Column, STATUSES } from "../../../core/result.js";
import { groupBy } from "../../../util/group-by.js";
import { nameColumns } from "../../column-names.js";
import { type CaseGroup, type Comparison, StatusTable } from "../../comparison.js";
import { ranOnlyOwnParsers } from "../../next-steps.js";
import type { Entry, Fault } from "../../page/entry.js";
import { problemKey } from "./problem-key.js";
import { FACETS, type Facet, type Filters } from "./url-state.js";

export const NO_FORMAT = "unknown";

export const faultsOf = ({ faults }: Entry): Fault[] => faults.filter(({ expected }) => !expected);

export const isWarned = (entry: Entry): boolean => entry.status === "pass" && faultsOf(entry).length > 0;

/** A failure that the baseline lists does not fail the run, and so has a status of its own. */
export const statusOf = ({ status, baseline }: Entry): Entry["status"] | "known" =>
  baseline === "known" ? baseline : status;

const BLOCKED =
  "The server's grammar would not let the model write the output, so its parser was not tested.";

/** Blocked results share a reason, although each has its own token and place. */
export const reasonOf = ({ status, reason = "" }: Entry): string => (status === "blocked" ? BLOCKED : reason);

export const PARTLY_FIXED = "partly fixed";

export const NOT_RECHECKED = "not rechecked";

export const listBaselineStates = ({ baseline, fixed, unchecked, status }: Entry): string[] => [
  ...(baseline ? [baseline] : []),
  ...(fixed && status === "fail" ? [PARTLY_FIXED] : []),
  ...(unchecked ? [NOT_RECHECKED] : []),
];

/** Lower is graver. A first fault comes before its consequences, and a known failure after both. */
export function gravity(entry: Entry): number {
  const own = faultsOf(entry).some(({ caused_by }) => !caused_by);
  const rank = isWarned(entry) ? STATUSES.indexOf("skip") - 0.5 : STATUSES.indexOf(entry.status);
  return (
    rank + (entry.baseline === "known" ? 0.3 : 0) + (own ? 0 : 0.1) - (entry.baseline === "fixed" ? 0.2 : 0)
  );
}

export const gravest = (entries: Entry[] = []): Entry | undefined =>
  entries.toSorted((a, b) => gravity(a) - gravity(b))[0];

const SEARCHED_IN_FAULT = ["rule", "layer", "message", "knownAs", "leadsTo", "effects"] as const;
const searchTexts = new WeakMap<Entry, string>();

function searchTextOf(entry: Entry): string {
  const known = searchTexts.get(entry);
  if (known !== undefined) return known;
  const { case: id, title, reason, format, conversation, tags, calls, changedBy, fixed, faults } = entry;
  const ofResult = [id, title, reason, format, conversation, tags, calls, changedBy, fixed];
  const ofFaults = faults.map((fault) => SEARCHED_IN_FAULT.map((key) => fault[key]));
  const text = [ofResult, ofFaults].flat(3).join("\n").toLowerCase();
  searchTexts.set(entry, text);
  return text;
}

export class Run {
  /** The results of each case. */
  readonly rows: Map<string, Entry[]>;
  readonly targets: string[];
  readonly comparisons: Comparison[];
  readonly ranOnlyOwnParsers: boolean;

  constructor(
    readonly entries: Entry[],
    columns: readonly Column[],
  ) {
    const statuses = new StatusTable();
    for (const entry of entries) statuses.add(entry);
    this.rows = groupBy(entries, (entry) => entry.case);
    const used = new Set(entries.map(({ target }) => target));
    const labels = columns.map(({ label }) => label);
    this.targets = [...new Set([...labels.filter((label) => used.has(label)), ...used])];
    this.comparisons = statuses.compare(columns, nameColumns(columns));
    this.ranOnlyOwnParsers = ranOnlyOwnParsers(columns, this.targets);
  }

  group(key: string | undefined): CaseGroup | undefined {
    return this.comparisons.flatMap(({ groups }) => groups).find((group) => group.key === key);
  }

  entry(id: string, target: string): Entry | undefined {
    return this.rows.get(id)?.findLast((entry) => entry.target === target);
  }

  /** The fault of an earlier exchange from which this one follows, or else itself. */
  findCause(entry: Entry, fault: Fault): [Entry, Fault] {
    const { case: id, rule = "" } = fault.caused_by ?? {};
    const earlier = id === undefined || id === entry.case ? undefined : this.entry(id, entry.target);
    const cause = earlier?.faults.find((each) => each.rule === rule || each.leadsTo?.includes(rule));
    return earlier && cause ? [earlier, cause] : [entry, fault];
  }

  /** All that a filter can be set to. */
  listValues(facet: Exclude<Facet, "group">): string[] {
    return [...new Set(this.entries.flatMap((entry) => this.#valuesOf(entry, facet)))].sort();
  }

  #valuesOf(entry: Entry, facet: Exclude<Facet, "group">): string[] {
    if (facet === "rule") return this.#blamed(entry).flatMap(({ rule, leadsTo = [] }) => [rule, ...leadsTo]);
    if (facet === "layer") return this.#blamed(entry).map(({ layer }) => layer);
    if (facet === "fault") return faultsOf(entry).map((own) => problemKey(this.findCause(entry, own)[1]));
    if (facet === "format") return [entry.format ?? NO_FORMAT];
    if (facet === "reason") return [reasonOf(entry)];
    if (facet === "tag") return entry.tags;
    return facet === "baseline" ? listBaselineStates(entry) : [entry.target];
  }

  matching(filters: Filters): Entry[] {
    const { status, rule, layer, q = "" } = filters;
    const words = q.toLowerCase().split(/\s+/).filter(Boolean);
    const facets = FACETS.filter((facet) => facet !== "group").filter((facet) => filters[facet]);
    const group = this.group(filters.group);
    const grouped = new Set(group?.cases);
    const groupTargets = filters.target ? [filters.target] : group?.targets;
    // A rule and a layer together must be those of one fault.
    const isBoth = (fault: Fault): boolean =>
      fault.layer === layer && [fault.rule, ...(fault.leadsTo ?? [])].includes(rule ?? "");
    return this.entries.filter(
      (entry) =>
        (!status || statusOf(entry) === status || (status === "warning" && isWarned(entry))) &&
        (!filters.group || (grouped.has(entry.case) && groupTargets?.includes(entry.target))) &&
        facets.every((facet) => this.#valuesOf(entry, facet).includes(filters[facet] ?? "")) &&
        (!rule || !layer || this.#blamed(entry).some(isBoth)) &&
        words.every((word) => searchTextOf(entry).includes(word)),
    );
  }

  #blamed(entry: Entry): Fault[] {
    return entry.faults.flatMap((fault) =>
      fault.caused_by ? [fault, this.findCause(entry, fault)[1]] : [fault],
    );
  }
}

/** A run of one case, or with one failure, has no use for an overview as its first page, unless a part could not run. */
export function findOnlyQuestion({ entries, rows, ranOnlyOwnParsers }: Run): Entry | undefined {
  if (entries.length > 1 && entries.some(({ status }) => status === "error")) return undefined;
  const failing = new Set(entries.filter((entry) => statusOf(entry) === "fail").map((entry) => entry.case));
  return failing.size === 1 || (rows.size === 1 && !ranOnlyOwnParsers) ? gravest(entries) : undefined;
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
