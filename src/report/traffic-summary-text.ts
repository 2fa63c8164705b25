import { plural } from "../util/text.js";
import { findingHeadline } from "./terminal-text.js";
import type { FaultCount, TrafficSummary } from "./traffic-summary.js";

const MAX_FAULTS_SHOWN = 10;

function describePrompts(summary: TrafficSummary): string[] {
  const { longest_prompt, context_size, reprocessed_tokens, reprocessed_seconds } = summary;
  const room = context_size === undefined ? "" : ` of ${context_size}`;
  const time = reprocessed_seconds ? `${reprocessed_seconds.toFixed(1)} s for ` : "";
  const lost = reprocessed_tokens ? `${time}${plural(reprocessed_tokens, "token")}` : "nothing";
  return [
    ...(longest_prompt === undefined ? [] : [`Longest prompt: ${longest_prompt}${room} tokens.`]),
    ...(reprocessed_tokens === undefined ? [] : [`Lost to reprocessing: ${lost}.`]),
  ];
}

function listFaults(faults: FaultCount[]): string[] {
  if (faults.length === 0) return [];
  const shown = faults.slice(0, MAX_FAULTS_SHOWN);
  const width = Math.max(...shown.map(({ exchanges }) => String(exchanges).length));
  return [
    "Faults by cause:",
    ...shown.map((fault) => `  ${String(fault.exchanges).padStart(width)} × ${findingHeadline(fault)}`),
    ...(faults.length > shown.length ? [`  and ${faults.length - shown.length} more`] : []),
  ];
}

export function summaryLines(summary: TrafficSummary): string[] {
  const { turns, conversations, calls, faults } = summary;
  const counts = `${plural(turns, "turn")} in ${plural(conversations, "conversation")}, with ${plural(calls, "call")}.`;
  return [[counts, ...describePrompts(summary)].join(" "), ...listFaults(faults)];
}
