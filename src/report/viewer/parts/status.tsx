import type { Layer, Severity, Status } from "../../../core/result.js";
import type { Entry } from "../../page/entry.js";
import { isWarned, statusOf } from "../data/run.js";
import { Icon } from "./icon.js";

/** A status, a failure that the baseline lists, or a pass with warnings. */
export type Tone = Status | "known" | "warning";

export const TONES: Tone[] = ["fail", "error", "known", "blocked", "skip", "pass", "warning"];

export const toneOf = (entry: Entry): Tone => (isWarned(entry) ? "warning" : statusOf(entry));

export function toneOfFinding({ severity, known }: { severity: Severity; known?: boolean }): Tone {
  if (known) return "known";
  return severity === "error" ? "fail" : "warning";
}

const TONE_WORDS: Partial<Record<Tone, string>> = { warning: "pass with warnings", known: "known to fail" };

export const statusWords = (entry: Entry): string => TONE_WORDS[toneOf(entry)] ?? entry.status;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const counted = (count: number, noun?: string): string =>
  count.toLocaleString("en") + (noun ? ` ${noun}${count === 1 ? "" : "s"}` : "");

export const Sign = ({ tone }: { tone: Tone }) => <Icon name={tone === "known" ? "fail" : tone} />;

export const Badge = ({ tone, words, title }: { tone: Tone; words: string; title?: string }) => (
  <span class={`badge ${tone}`} title={title}>
    <Sign tone={tone} /> {words}
  </span>
);

export const StatusBadge = ({ entry }: { entry: Entry }) => (
  <Badge tone={toneOf(entry)} words={statusWords(entry)} />
);

export const LayerTag = ({ layer }: { layer: Layer }) => (
  <span class="tag">{layer === "unknown" ? "layer unknown" : layer}</span>
);
