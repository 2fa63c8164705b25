// Back returns to where the panes were. A browser remembers that only for the window.
import { useLayoutEffect } from "preact/hooks";
import type { ViewState } from "./url-state.js";

/** In a narrow window the page itself scrolls. */
const PANES = ["main", ".case-list", "html"];
/** A result is decoded after its pane is there. */
const LOADING_MS = 500;

/** By the mark that each step of the history gets as its state. */
const positions = new Map<number, number[]>();

const findPanes = () => PANES.map((selector) => document.querySelector(selector));

function restore(tops: number[]): () => void {
  const scroll = (): void => {
    for (const [at, pane] of findPanes().entries()) pane?.scrollTo({ top: tops[at] });
  };
  const observer = new MutationObserver(scroll);
  const [main] = findPanes();
  if (main) observer.observe(main, { childList: true, subtree: true });
  setTimeout(() => observer.disconnect(), LOADING_MS);
  scroll();
  return () => observer.disconnect();
}

export function useScrollMemory(state: ViewState): void {
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const mark: number = history.state ?? Math.random();
    history.replaceState(mark, "");
    const saved = positions.get(mark);
    const stopRestoring = saved && restore(saved);
    const save = (): void => {
      if (history.state === mark)
        positions.set(
          mark,
          findPanes().map((pane) => pane?.scrollTop ?? 0),
        );
    };
    addEventListener("scroll", save, true);
    addEventListener("click", save, true);
    return () => {
      stopRestoring?.();
      removeEventListener("scroll", save, true);
      removeEventListener("click", save, true);
    };
  }, [state]);
}
