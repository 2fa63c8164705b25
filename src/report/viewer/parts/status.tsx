import type { Layer, Severity, Status } from "../../../core/result.js";
import type { Entry } from "../../page/entry.js";
import { isWarned } from "../data/run.js";
import { Icon } from "./icon.js";

/** A status, or a pass with warnings. */
export type Tone = Status | "warning";

export const TONES: Tone[] = ["fail", "error", "blocked", "skip", "pass", "warning"];

export const toneOf = (entry: Entry): Tone => (isWarned(entry) ? "warning" : entry.status);

export const toneOfFinding = ({ severity }: { severity: Severity }): Tone =>
  severity === "error" ? "fail" : "warning";

export const statusWords = (entry: Entry): string => (isWarned(entry) ? "pass with warnings" : entry.status);

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const counted = (count: number, noun?: string): string =>
  count.toLocaleString("en") + (noun ? ` ${noun}${count === 1 ? "" : "s"}` : "");

export const Sign = ({ tone }: { tone: Tone }) => <Icon name={tone} />;

export function StatusBadge({ entry }: { entry: Entry }) {
  return (
    <span class={`badge ${toneOf(entry)}`}>
      <Sign tone={toneOf(entry)} /> {statusWords(entry)}
    </span>
  );
}

export const LayerTag = ({ layer }: { layer: Layer }) => (
  <span class="tag">{layer === "unknown" ? "layer unknown" : layer}</span>
);
