// The bands between the two sides of the span map, measured from the text as it is laid out.
import type { RefObject } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";
import { groupBy } from "../../../util/group-by.js";
import type { Trace } from "../analysis/traces.js";
import { Linking } from "./linked-text.js";

/** In pixels, as in the style sheet. */
const WIDTH = 84;
const MAX_BANDS = 80;

type Extent = [top: number, bottom: number];

interface Band {
  traces: Trace[];
  from: Extent;
  /** Absent for what reached no field. */
  to?: Extent;
}

function extents(side: Element | undefined, origin: number): Map<number, Extent> {
  const found = new Map<number, Extent>();
  for (const piece of side?.querySelectorAll<HTMLElement>("[data-traces]") ?? []) {
    const { top, bottom } = piece.getBoundingClientRect();
    for (const id of piece.dataset.traces?.split(" ").map(Number) ?? [])
      found.set(id, [found.get(id)?.[0] ?? top - origin, bottom - origin]);
  }
  return found;
}

function bandsIn(stage: HTMLElement, traces: Trace[]): Band[] {
  const { top } = stage.getBoundingClientRect();
  const [left, right] = [...stage.querySelectorAll(".side")].map((side) => extents(side, top));
  const span = (ids: number[], side?: Map<number, Extent>): Extent | undefined => {
    const edges = ids.flatMap((id) => side?.get(id) ?? []);
    return edges.length > 0 ? [Math.min(...edges), Math.max(...edges)] : undefined;
  };
  const keyOf = ({ outcome, field }: Trace): string => `${field?.path} ${outcome === "kept" ? "" : outcome}`;
  return [...groupBy(traces.entries(), ([, trace]) => keyOf(trace)).values()].flatMap((group) => {
    const ids = group.map(([id]) => id);
    const from = span(ids, left);
    return from ? [{ traces: group.map(([, trace]) => trace), from, to: span(ids, right) }] : [];
  });
}

function outline({ from: [a, b], to }: Band): string {
  const half = WIDTH / 2;
  if (!to)
    return `M0 ${a}C${half / 2} ${a} ${half / 2} ${(a + b) / 2} ${half} ${(a + b) / 2}C${half / 2} ${(a + b) / 2} ${half / 2} ${b} 0 ${b}z`;
  const [c, d] = to;
  return `M0 ${a}C${half} ${a} ${half} ${c} ${WIDTH} ${c}V${d}C${half} ${d} ${half} ${b} 0 ${b}z`;
}

export function Ribbons({ stage, traces }: { stage: RefObject<HTMLElement>; traces: Trace[] }) {
  const { active } = useContext(Linking);
  const [bands, setBands] = useState<Band[]>([]);
  useLayoutEffect(() => {
    const measure = (): void =>
      setBands(stage.current ? bandsIn(stage.current, traces).slice(0, MAX_BANDS) : []);
    // Folding, wrapping and the signs for whitespace all move the text, and all resize a side.
    const observer = new ResizeObserver(measure);
    const frame = requestAnimationFrame(() => {
      for (const part of stage.current?.querySelectorAll(".raw, .fields") ?? []) observer.observe(part);
    });
    return () => {
      cancelAnimationFrame(frame);
      observer.disconnect();
    };
  }, [traces]);
  const departs = ({ traces }: Band): boolean => traces[0]?.outcome !== "kept";
  let lastLabel = -Infinity;
  const labels = bands
    .filter(departs)
    .map(({ from, to = from, traces }) => ({
      outcome: traces[0]?.outcome,
      y: (from[0] + from[1] + to[0] + to[1]) / 4,
    }))
    .sort((a, b) => a.y - b.y)
    .filter(({ y }) => {
      const clear = y - lastLabel > 20;
      if (clear) lastLabel = y;
      return clear;
    });
  return (
    <div class="ribbons" aria-hidden="true">
      <svg aria-hidden="true">
        {[...bands.filter((band) => !departs(band)), ...bands.filter(departs)].map((band, index) => {
          const lit = band.traces.some((trace) => active.includes(trace)) ? " chosen" : "";
          return (
            <path
              key={index}
              class={`${departs(band) ? "departs" : `to-${band.traces[0]?.field?.type}`}${lit}`}
              d={outline(band)}
            />
          );
        })}
      </svg>
      {labels.map(({ outcome, y }) => (
        <span key={y} style={{ top: `${y}px` }}>
          {outcome}
        </span>
      ))}
    </div>
  );
}
