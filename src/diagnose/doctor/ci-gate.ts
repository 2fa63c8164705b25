// The doctor's verdicts pass through the same gate as a run's results, so baselines and JUnit work alike.
import { unjudged } from "../../assert/judge.js";
import type { Check } from "../../core/diagnosis.js";
import type { Finding, Result } from "../../core/result.js";
import { Gate, type GateOptions, type GateOutcome } from "../../replay/gate.js";
import { anyFix } from "../../report/diagnosis-words.js";

/** A baseline holds for the user's set-up, wherever its server is installed. */
const COLUMN = "doctor";

/** For a subject that fails by no rule's error, as when the server lacks its API. */
const doesNotWork = ({ cause, note }: Check): Finding => ({
  rule: "does-not-work",
  severity: "error",
  layer: "unknown",
  message: cause ?? note ?? "",
  evidence: {},
});

function toResult(check: Check): Result {
  const { subject, verdict, condition, note } = check;
  const works = verdict === "works";
  const lacksError = !works && check.findings.every(({ severity }) => severity !== "error");
  const fix = anyFix(check);
  const remarks = [condition && `It works only ${condition}.`, note, fix?.steps.join(" "), fix?.command];
  return {
    case: subject,
    target: COLUMN,
    status: works ? "pass" : "fail",
    reason: remarks.filter(Boolean).join("\n") || undefined,
    tags: [],
    file: subject,
    format: null,
    findings: [...(lacksError ? [doesNotWork(check)] : []), ...check.findings].filter(
      ({ severity }) => !works || severity !== "error",
    ),
    raw: null,
    reply: null,
    attempts: [],
  };
}

const INCOMPLETE = unjudged(
  { id: "everything was checked", tags: [], file: COLUMN },
  COLUMN,
  "error",
  "Not everything could be checked. The doctor's notes say what is lacking.",
);

export type PassChecks = (
  checks: readonly Check[],
  isComplete: boolean,
) => Promise<GateOutcome & { checks: Check[] }>;

/** A bad path or baseline is refused before `work` begins. The checks that it passes on are masked already. */
export function withGate<T>(
  { junit, baseline, updateBaseline, warn }: GateOptions,
  work: (pass: PassChecks) => Promise<T>,
): Promise<T> {
  const setting = { inputs: [], columns: [{ label: COLUMN, args: [] }] };
  return Gate.use({ junit, baseline, updateBaseline, warn, redact: false }, setting, (gate) =>
    work(async (given, isComplete) => {
      const checks: Check[] = [];
      for (const check of given) {
        const { baseline: state } = await gate.add(toResult(check));
        checks.push(state && state !== "lost" ? { ...check, baseline: state } : check);
      }
      // A failure that was found stays the verdict, whatever else is lacking.
      const fails = gate.tally.verdict({ acceptsFailures: updateBaseline }) === "fails";
      if (!isComplete && !fails) await gate.add(INCOMPLETE);
      return { ...gate.finish(), checks };
    }),
  );
}
