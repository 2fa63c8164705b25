// The selection and the filters live in the URL, so that a link shows others the same view.

import { useLayoutEffect, useState } from "preact/hooks";
import type { Entry } from "../../page/entry.js";

export const FACETS = [
  "rule",
  "layer",
  "fault",
  "reason",
  "group",
  "format",
  "tag",
  "target",
  "baseline",
] as const;
export const FILTERS = ["q", "status", ...FACETS] as const;
/** These say where in a result one is, and mean nothing in the next. */
const PLACES = ["attempt", "step", "left", "right"] as const;

export type Facet = (typeof FACETS)[number];
export type Filters = Partial<Record<(typeof FILTERS)[number], string>>;
export type ViewState = Filters &
  Partial<
    Record<(typeof PLACES)[number] | "case" | "on" | "view" | "order" | "invisibles" | "theme", string>
  >;

const cleared = (keys: readonly string[]): ViewState =>
  Object.fromEntries(keys.map((key) => [key, undefined]));

export const NO_FILTERS = cleared(FILTERS);
export const NO_SELECTION = cleared([...PLACES, "case", "on"]);

export const OVERVIEW = { ...NO_SELECTION, ...NO_FILTERS };

export const isFiltered = (): boolean => FILTERS.some((key) => urlState[key]);

export const selecting = (entry: Pick<Entry, "case" | "target">): ViewState => ({
  ...NO_SELECTION,
  case: entry.case,
  on: entry.target,
});

const read = (): ViewState => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** What the address said when the page was last drawn. */
export let urlState: ViewState = {};

/** Has the root component, and so the whole page, drawn again whenever the address changes. */
export function useUrlState(): void {
  const [state, setState] = useState(read);
  urlState = state;
  useLayoutEffect(() => addEventListener("hashchange", () => setState(read())), []);
}

/** The address of this view with some changes. */
export const link = (changes: ViewState, base = urlState): string =>
  `#${new URLSearchParams(Object.entries({ ...base, ...changes }).filter(([, value]) => value))}`;

export const linkToTurn = (entry: Entry): string => link({ ...selecting(entry), view: "conversation" });

function change(method: "pushState" | "replaceState", changes: ViewState): void {
  const address = link(changes, read());
  if (address === link({}, read())) return;
  history[method](null, "", address);
  dispatchEvent(new Event("hashchange"));
}

/** Changes the view. Back undoes that. */
export const navigate = (changes: ViewState): void => change("pushState", changes);

/** The same without a new step in the history. */
export const amend = (changes: ViewState): void => change("replaceState", changes);
