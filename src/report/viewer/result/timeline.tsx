import { useMemo } from "preact/hooks";
import { toneOfFinding } from "../parts/status.js";
import { listNews, type Props } from "./stream-parts.js";

const BARS = 160;

/** Of the fields that an event adds to, the first of these gives its bar the colour. */
const TYPES = ["name", "argument", "content", "reasoning"];

/** A bar for each event, or for a few, as high as the wait before it. */
export function Timeline({ steps, attempt, at, fault, go }: Props) {
  const size = Math.ceil(steps.length / BARS);
  const bars = useMemo(() => {
    const waits = Array.from({ length: Math.ceil(steps.length / size) }, (_, bar) =>
      Math.max(
        ...steps
          .slice(bar * size, (bar + 1) * size)
          .map(({ ms }, offset) => ms - (steps[bar * size + offset - 1]?.ms ?? 0)),
      ),
    );
    // The wait for the first token would flatten all others on a linear scale.
    const highest = Math.log1p(Math.max(1, ...waits));
    return waits.map((wait, bar) => ({
      type: TYPES.find((wanted) => listNews(steps, attempt, bar * size).some(({ type }) => type === wanted)),
      height: 15 + (85 * Math.log1p(Math.max(0, wait))) / highest,
    }));
  }, [steps]);
  const barOf = (index = -size): number => Math.floor(index / size);
  return (
    <div class={`timeline card ${fault ? toneOfFinding(fault.finding) : ""}`}>
      <div class="bars" aria-hidden="true">
        {bars.map(({ type, height }, bar) => (
          <span
            key={bar}
            class={`${bar === barOf(at) ? "now" : bar > barOf(at) ? "later" : ""} ${bar === barOf(fault?.step) ? "at-fault" : ""}`}
          >
            <i class={`to-${type ?? "marker"}`} style={{ height: `${height}%` }} />
          </span>
        ))}
      </div>
      <input
        type="range"
        aria-label="Event"
        title="Each bar is as high as the wait before its event"
        min={1}
        max={steps.length}
        value={at + 1}
        onInput={({ currentTarget }) => go(currentTarget.valueAsNumber - 1)}
      />
    </div>
  );
}
