// Puts a name to a fault that is already known, so that nobody is sent to look for its first build again.
import { type Advice, changeBuild } from "../core/fault.js";
import type { KnownFault } from "../core/known-fault.js";
import { stringifyJson } from "../util/json.js";
import { writeFingerprint } from "./fingerprint.js";
import type { RuleContext, Verdict } from "./rule-context.js";

function fits(known: KnownFault, fingerprint: string, verdict: Verdict, context: RuleContext): boolean {
  const { formats, template, output, tools, demanded, alters } = known;
  const [{ expected, actual } = {}] = verdict.evidence.differences ?? [];
  return (
    known.fingerprints.some((start) => fingerprint.startsWith(start)) &&
    (!formats || formats.includes(context.format?.id ?? "")) &&
    (!template || template.test(context.observed.template ?? "")) &&
    (!output || output.test(context.attempt.raw ?? "")) &&
    (!tools || tools.test(stringifyJson(context.tools))) &&
    (!demanded || demanded.test(String(verdict.fault.params.demanded))) &&
    (!alters || (typeof expected === "string" && alters(expected) === actual))
  );
}

function adviceOn({ name, goneBy }: KnownFault): Advice {
  const state = goneBy ? `which is gone by ${goneBy}` : "which the newest build that we tried still has";
  const text = `This looks like the known fault ${name}, ${state}.`;
  return changeBuild("other-build", text, { known_as: name, gone_by: goneBy });
}

/** A known fault's name goes into its fingerprint, and what is known of it replaces the advice to compare builds. */
export function withKnownFault(rule: string, verdict: Verdict, context: RuleContext): Verdict {
  const { engine, parser } = context.observed;
  const { layer, fault, advice } = verdict;
  const fingerprint = writeFingerprint(rule, layer, fault);
  const candidates = parser === "reference" ? [] : (engine.knownFaults ?? []);
  const known = candidates.find((each) => fits(each, fingerprint, verdict, context));
  if (!known) return verdict;
  return {
    ...verdict,
    fault: { ...fault, identity: { ...fault.identity, known_as: known.name } },
    advice: [adviceOn(known), ...advice.filter(({ code }) => code !== "other-build")],
  };
}
