// Puts a name to a fault that is already known, so that nobody is sent to look for its first build again.
import type { Advice } from "../core/fault.js";
import type { KnownFault } from "../core/known-fault.js";
import { stringifyJson } from "../util/json.js";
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
  return {
    kind: "build",
    code: "other-build",
    params: { known_as: name, gone_by: goneBy },
    text: `This looks like the known fault ${name}, ${state}.`,
  };
}

/** The verdict's advice, with what is known of its fault in place of the advice to compare builds. */
export function withKnownFault(verdict: Verdict, fingerprint: string, context: RuleContext): Advice[] {
  const { engine, parser } = context.observed;
  const candidates = parser === "reference" ? [] : (engine.knownFaults ?? []);
  const known = candidates.find((each) => fits(each, fingerprint, verdict, context));
  if (!known) return verdict.advice;
  return [adviceOn(known), ...verdict.advice.filter(({ code }) => code !== "other-build")];
}
