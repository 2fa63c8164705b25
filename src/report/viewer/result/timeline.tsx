import { useMemo } from "preact/hooks";
import type { StreamStep } from "../../../core/observation.js";
import { toneOfFinding } from "../parts/status.js";
import type { Props } from "./stream-parts.js";

const BARS = 160;

function typeAt(steps: StreamStep[], index: number): string {
  const [before, now] = [steps[index - 1], steps[index]];
  if (!now) return "marker";
  const grew = (part: "names" | "calls"): boolean | undefined =>
    now[part]?.some((length, call) => length > (before?.[part]?.[call] ?? 0));
  if (grew("names") ?? now.calls.length > (before?.calls.length ?? 0)) return "name";
  if (grew("calls")) return "argument";
  return now.content > (before?.content ?? 0)
    ? "content"
    : now.reasoning > (before?.reasoning ?? 0)
      ? "reasoning"
      : "marker";
}

/** A bar for each event, or for a few, as high as the wait before it. */
export function Timeline({ steps, at, fault, go }: Omit<Props, "attempt">) {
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
      type: typeAt(steps, bar * size),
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
            <i class={`to-${type}`} style={{ height: `${height}%` }} />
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
