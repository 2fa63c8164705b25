// The selection and the filters live in the URL, so that a link shows others the same view.
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";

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

export interface Navigation {
  state: ViewState;
  /** The address of this view with some changes. */
  link(changes: ViewState): string;
  /** Changes the view. Back undoes that. */
  set(changes: ViewState): void;
  /** The same without a new step in the history. */
  amend(changes: ViewState): void;
}

const cleared = (keys: readonly string[]): ViewState =>
  Object.fromEntries(keys.map((key) => [key, undefined]));

export const NO_FILTERS = cleared(FILTERS);
export const NO_SELECTION = cleared([...PLACES, "case", "on"]);

export const OVERVIEW = { ...NO_SELECTION, ...NO_FILTERS };

export const isFiltered = (state: ViewState): boolean => FILTERS.some((key) => state[key]);

export const selecting = (entry: { case: string; target: string }): ViewState => ({
  ...NO_SELECTION,
  case: entry.case,
  on: entry.target,
});

const read = (): ViewState => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function useUrlState(): Navigation {
  const [state, setState] = useState(read);
  useEffect(() => {
    const update = (): void => setState(read());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  const linkFrom = (base: ViewState, changes: ViewState): string =>
    `#${new URLSearchParams(Object.entries({ ...base, ...changes }).filter(([, value]) => value))}`;
  const changeBy =
    (method: "pushState" | "replaceState") =>
    (changes: ViewState): void => {
      const address = linkFrom(read(), changes);
      if (address === linkFrom(read(), {})) return;
      history[method](null, "", address);
      setState(read());
    };
  return {
    state,
    link: (changes) => linkFrom(state, changes),
    set: changeBy("pushState"),
    amend: changeBy("replaceState"),
  };
}

export const NavigationContext = createContext<Navigation>({
  state: {},
  link: () => "#",
  set() {},
  amend() {},
});
export const useNavigation = (): Navigation => useContext(NavigationContext);
