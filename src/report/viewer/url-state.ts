import { useEffect, useState } from "preact/hooks";

export type ViewState = Partial<Record<"case" | "target" | "status" | "q", string>>;

const read = (): ViewState => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function linkTo(state: ViewState): string {
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
}

/** The selection and the filters live in the URL, so that a link shows others the same view. */
export function useViewState(): [ViewState, (next: ViewState) => void] {
  const [state, setState] = useState(read);
  useEffect(() => {
    const update = (): void => setState(read());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  const replace = (next: ViewState): void => {
    history.replaceState(null, "", linkTo(next));
    setState(next);
  };
  return [state, replace];
}
