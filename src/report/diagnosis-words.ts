// What the terminal and the page both say of the doctor's verdicts.
import type { Check, Fix } from "../core/diagnosis.js";
import type { Finding } from "../core/result.js";
import { findKnownFault } from "./known-fault.js";

const VERIFIED = {
  puppet:
    "Each fix was tried on your binary with a scripted model: the failing request gave its call, and what passed still passes. That cannot show what your model writes under a changed prompt.",
  live: "Each fix was tried on the live model, which may answer otherwise another time.",
};

/** A check has at most one of the three. */
export const anyFix = ({ fix, partial_fix, optional_fix }: Check): Fix | undefined =>
  fix ?? partial_fix ?? optional_fix;

/** What it means that these checks' fixes were tried. */
export function describeTrials(checks: readonly Check[]): string[] {
  const places = new Set(checks.flatMap((check) => anyFix(check)?.verified_on ?? []));
  return [...places].map((place) => VERIFIED[place]);
}

/** The message, and for a known fault its name and the build that no longer has it. */
export function withKnownFault(finding: Finding): string {
  const known = findKnownFault(finding);
  if (!known) return finding.message;
  // A server's own message may lack its full stop.
  const stop = /[.!?]$/.test(finding.message) ? "" : ".";
  return `${finding.message}${stop} Known as ${known.name}${known.goneBy ? `, gone by ${known.goneBy}` : ""}.`;
}
