// Back returns to where the panes were. A browser remembers that only for the window.
import { useLayoutEffect } from "preact/hooks";
import { urlState } from "./url-state.js";

/** In a narrow window the page itself scrolls. */
const PANES = ["main", ".case-list", "html"];

/** By the mark that each step of the history gets as its state. */
const positions = new Map<number, number[]>();

const findPanes = () => PANES.map((selector) => document.querySelector(selector));
const readTops = (): number[] => findPanes().map((pane) => pane?.scrollTop ?? 0);

/** A result is decoded after its pane is there, so this goes on with each change, until the reader takes over. */
function restore(tops: number[], signal: AbortSignal): void {
  const scroll = (): void => {
    for (const [at, pane] of findPanes().entries()) pane?.scrollTo({ top: tops[at] });
  };
  const observer = new MutationObserver(scroll);
  observer.observe(document.querySelector("main") ?? document, { childList: true, subtree: true });
  const stop = (): void => observer.disconnect();
  for (const action of ["wheel", "pointerdown", "keydown"])
    addEventListener(action, stop, { capture: true, signal });
  signal.addEventListener("abort", stop);
  scroll();
}

export function useScrollMemory(): void {
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const mark: number = history.state ?? Math.random();
    history.replaceState(mark, "");
    const leaving = new AbortController();
    const { signal } = leaving;
    const saved = positions.get(mark);
    if (saved) restore(saved, signal);
    const save = () => history.state === mark && positions.set(mark, readTops());
    for (const event of ["scroll", "click"]) addEventListener(event, save, { capture: true, signal });
    return () => leaving.abort();
  }, [urlState]);
}
