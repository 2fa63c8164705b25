// The figures that sum up recorded traffic, for the end of `record` and for the JSON results.
import { type Finding, fingerprintOf, type Result } from "../core/result.js";

/** Fingerprints are few, but a tool's name can be part of one. */
const MAX_CAUSES = 200;

export interface FaultCount extends Pick<Finding, "rule" | "layer" | "severity" | "message"> {
  fingerprint: string;
  /** How many exchanges have it, and the id of the first, whose message this is. */
  exchanges: number;
  first: string;
}

export interface TrafficSummary {
  turns: number;
  conversations: number;
  calls: number;
  /** The turns that have an error. */
  failed: number;
  prompt_tokens: number;
  cached_tokens: number;
  /** The longest prompt, and the context that it had. */
  longest_prompt?: number;
  context_size?: number;
  /** These two are left out if no turn's counts showed whether anything was processed again. */
  reprocessed_tokens?: number;
  reprocessed_seconds?: number;
  /** Errors first, and then by how many exchanges have them. Consequences of another fault are left out. */
  faults: FaultCount[];
}

const addKnown = (sum: number | undefined, value: number | undefined): number | undefined =>
  value === undefined ? sum : Math.round(((sum ?? 0) + value) * 1000) / 1000;

const isCause = ({ rule, caused_by }: Finding): boolean => caused_by === undefined || caused_by.rule === rule;

export class TrafficTally {
  readonly #totals: Omit<TrafficSummary, "faults"> = {
    turns: 0,
    conversations: 0,
    calls: 0,
    failed: 0,
    prompt_tokens: 0,
    cached_tokens: 0,
  };
  readonly #faults = new Map<string, FaultCount>();

  /** It counts only exchanges that are judged as they were recorded. */
  add(result: Result): void {
    const { turn, status, reply, usage = {} } = result;
    if (turn === undefined) return;
    const totals = this.#totals;
    totals.turns++;
    if (turn === 1) totals.conversations++;
    if (status === "fail") totals.failed++;
    totals.calls += reply?.tool_calls?.length ?? 0;
    totals.prompt_tokens += usage.prompt_tokens ?? 0;
    totals.cached_tokens += usage.cached_tokens ?? 0;
    if ((usage.prompt_tokens ?? 0) > (totals.longest_prompt ?? 0)) {
      totals.longest_prompt = usage.prompt_tokens;
      totals.context_size = usage.context_size;
    }
    totals.reprocessed_tokens = addKnown(totals.reprocessed_tokens, usage.reprocessed_tokens);
    totals.reprocessed_seconds = addKnown(totals.reprocessed_seconds, usage.reprocessed_seconds);
    this.#countFaults(result);
  }

  #countFaults({ findings, case: first }: Result): void {
    const counted = new Set<string>();
    for (const finding of findings.filter(isCause)) {
      const { rule, layer, severity, message } = finding;
      const fingerprint = fingerprintOf(finding);
      const key = `${severity} ${fingerprint}`;
      const known = this.#faults.get(key);
      if (known && !counted.has(key)) known.exchanges++;
      if (!known && this.#faults.size < MAX_CAUSES)
        this.#faults.set(key, { rule, layer, severity, fingerprint, message, exchanges: 1, first });
      counted.add(key);
    }
  }

  /** Undefined if there was no exchange. */
  get summary(): TrafficSummary | undefined {
    if (this.#totals.turns === 0) return undefined;
    const faults = [...this.#faults.values()].sort(
      (a, b) => a.severity.localeCompare(b.severity) || b.exchanges - a.exchanges,
    );
    return { ...this.#totals, faults };
  }
}
