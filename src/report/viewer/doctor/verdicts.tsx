import type { Check } from "../../../core/diagnosis.js";
import { groupBy } from "../../../util/group-by.js";
import { Badge, counted, type Tone } from "../parts/status.js";

type Verdict = Check["verdict"];

/** The gravest first. */
export const VERDICTS: Verdict[] = ["broken", "fixable", "works"];

const TONES: Record<Verdict, Tone> = { broken: "fail", fixable: "warning", works: "pass" };
const VERBS: Record<Verdict, [one: string, many: string]> = {
  broken: ["is broken", "are broken"],
  fixable: ["is fixable", "are fixable"],
  works: ["works", "work"],
};

export const VerdictBadge = ({ verdict }: { verdict: Verdict }) => (
  <Badge tone={TONES[verdict]} words={verdict} />
);

export const nameWithCondition = ({ subject, condition }: Check): string =>
  condition ? `${subject}, ${condition}` : subject;

export function summarize(checks: Check[]): string {
  const [only, ...others] = checks;
  const proviso = checks.some(({ condition }) => condition) ? ", on a condition" : "";
  if (only && others.length === 0) return `${only.subject} ${VERBS[only.verdict][0]}${proviso}`;
  const groups = groupBy(checks, ({ verdict }) => verdict);
  const parts = VERDICTS.flatMap((verdict) => {
    const count = groups.get(verdict)?.length;
    return count ? `${counted(count)} ${VERBS[verdict][count === 1 ? 0 : 1]}` : [];
  });
  return `Of the ${counted(checks.length)} that were checked, ${new Intl.ListFormat("en-GB").format(parts)}${proviso}`;
}
