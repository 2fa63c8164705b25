// Choosing a finding brings its place into sight, in whichever view shows it.
import { createContext, type RefObject } from "preact";
import { useContext, useEffect, useRef } from "preact/hooks";
import type { Finding } from "../../../core/result.js";

/** A new object for each click, so that a second one scrolls again. */
export const Pointing = createContext<{ finding: Finding } | undefined>(undefined);

const MARKS = ["lost", "altered", "moved", "added"].map((outcome) => `[data-traces].${outcome}`);
const ANY_MARK = [...MARKS, ".pin", "del", "ins", ".broken", ".blamed"].join();

function findPlace(view: Element, { evidence }: Finding): Element {
  const path = evidence.differences?.[0]?.path ?? evidence.quotes?.[0]?.in;
  const field = [...view.querySelectorAll<HTMLElement>("[data-path]")].find(
    ({ dataset }) => dataset.path === path,
  );
  return field?.querySelector(ANY_MARK) ?? view.querySelector(ANY_MARK) ?? view;
}

/** For the element of a view. `ready` says that the view has what it shows. */
export function useFaultInSight<View extends HTMLElement>(ready = true): RefObject<View> {
  const view = useRef<View>(null);
  const pointed = useContext(Pointing);
  useEffect(() => {
    if (!pointed || !view.current) return;
    const place = findPlace(view.current, pointed.finding);
    place.scrollIntoView({ block: place === view.current ? "start" : "center" });
    if (place instanceof HTMLElement) place.focus({ preventScroll: true });
  }, [pointed, ready]);
  return view;
}
