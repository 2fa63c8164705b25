// What the terminal and the page both say of the doctor's verdicts.

import type { Ability, Check, Cure, FindingDetail, Fix } from "../core/diagnosis.js";
import { type Finding, fingerprintOf } from "../core/result.js";
import { plural } from "../util/text.js";
import { findKnownFault } from "./known-fault.js";

const VERIFIED = {
  puppet:
    "The cure was tried as a whole on your binary with a scripted model: the failing request gave its call, and what passed still passes. That cannot show what your model writes under a changed prompt.",
  live: "The cure was tried on the live model, which may answer otherwise another time.",
  recording: "The cure was tried on the recorded replies, and not on a server.",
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

export const NEEDS_NEWER_SERVER =
  "This build of the server cannot read this model's calls, not even the plainest. The model may be newer than the build, so try a newer build first.";

/** Why a subject stays broken. */
export function describeNoCure({ tried, untried }: Check): string {
  if (untried) return "Its cure cannot be tried with only an address.";
  if (tried.length === 0) return "No change is known that could cure it.";
  return `Nothing cured it. ${plural(tried.length, "change")} did not help.`;
}

const ABILITY_WORDS: Record<Ability["name"], string> = {
  starts: "starting",
  reads: "reading",
  edits: "editing",
  "parallel-calls": "parallel calls",
  cache: "the prompt cache",
  context: "the context",
};

const STATE_WORDS: Record<Ability["state"], string> = {
  works: "Works",
  fixable: "Works with the cure",
  broken: "Fails",
  limited: "Limited",
  unchecked: "Not checked",
};

/** One line for each state that an ability has. */
export function describeAbilities(abilities: readonly Ability[] = []): string[] {
  return Object.entries(STATE_WORDS).flatMap(([state, lead]) => {
    const names = abilities
      .filter((ability) => ability.state === state)
      .map(({ name, note }) => ABILITY_WORDS[name] + (note ? ` (${note})` : ""));
    return names.length > 0 ? [`${lead}: ${names.join(", ")}.`] : [];
  });
}

type Reach = Pick<FindingDetail, "tools" | "stops_calls">;

function describeHarm({ severity }: Finding, { stops_calls }: Reach): string {
  if (stops_calls) return "the model cannot call it rightly";
  return severity === "error"
    ? "the model can call it, but never with this parameter"
    : "the model can call it, and only knows less about it";
}

export const describeReach = (finding: Finding, reach: Reach): string =>
  `It touches only the tool ${reach.tools?.join(" and ")}: ${describeHarm(finding, reach)}.`;

/** How far a finding reaches, and where in the template it lies. */
export function describeDetail(finding: Finding, { details = [] }: Pick<Check, "details">): string[] {
  const detail = details.find(({ fingerprint }) => fingerprint === fingerprintOf(finding));
  if (!detail) return [];
  const { tools, template_line: line } = detail;
  return [
    ...(tools ? [describeReach(finding, detail)] : []),
    ...(line ? [`It comes from line ${line.number} of the template: ${line.text}`] : []),
  ];
}

export const BASELINE_WORDS: Record<NonNullable<Check["baseline"]>, string> = {
  new: "The baseline does not list this failure.",
  known: "The baseline lists this failure.",
  fixed: "The baseline lists a failure that is gone. Run with --update-baseline, so that it stays gone.",
};

const MAX_NAMES = 8;

/** The heading of the one cure. */
export function nameCure({ serves }: Cure, checks: readonly Check[]): string {
  if (checks.every(({ verdict }) => verdict === "works")) return "An optional cure for the warnings";
  if (serves.length === 0) return "A cure for the other faults";
  if (serves.length > MAX_NAMES) return `One cure for ${serves.length} of the ${checks.length}`;
  return serves.length === 1 ? `The cure for ${serves[0]}` : `One cure for ${serves.join(", ")}`;
}
