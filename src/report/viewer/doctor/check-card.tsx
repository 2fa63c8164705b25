// One subject: what works, why it fails, and what was tried in vain.
import type { Check } from "../../../core/diagnosis.js";
import type { Finding } from "../../../core/result.js";
import {
  anyFix,
  BASELINE_WORDS,
  describeAbilities,
  describeDetail,
  describeNoCure,
  NEEDS_NEWER_SERVER,
  withKnownFault,
} from "../../diagnosis-words.js";
import type { Hunk } from "../../page/about.js";
import { Command } from "../parts/command.js";
import { LayerTag, Sign, toneOfFinding } from "../parts/status.js";
import { Prose, Text } from "../parts/text.js";
import { FixPart, HowTo } from "./fix.js";
import { asRemarks, Part } from "./parts.js";
import { nameWithCondition, VerdictBadge } from "./verdicts.js";

const FIX_TITLES = {
  works: "The fix for its warnings",
  fixable: "The fix",
  broken: "The fix for its other faults",
};

function FindingLine({ finding, check }: { finding: Finding; check: Check }) {
  const tone = toneOfFinding(finding);
  return (
    <div class={`finding ${tone}`}>
      <Sign tone={tone} />
      <div>
        <p>
          <strong class="rule">{finding.rule}</strong> <LayerTag layer={finding.layer} />{" "}
          {check.verdict === "broken" && finding.message === check.cause && <b>Not cured. </b>}
          <Text prose text={withKnownFault(finding)} keep={300} />
        </p>
        {asRemarks(describeDetail(finding, check))}
      </div>
    </div>
  );
}

function Causes({ check }: { check: Check }) {
  const { verdict, findings, cause, needs_newer_server } = check;
  const main = findings.filter(({ message }) => message === cause);
  return (
    <Part title={verdict === "works" ? "Warnings" : "What goes wrong"}>
      {needs_newer_server && (
        <p>
          <b>{NEEDS_NEWER_SERVER}</b>
        </p>
      )}
      {cause && main.length === 0 && <Prose text={cause} keep={300} />}
      {[...new Set([...main, ...findings])].map((finding, index) => (
        <FindingLine key={index} finding={finding} check={check} />
      ))}
    </Part>
  );
}

/** Where there is a note, it says why nothing was tried or checked. */
function describeState(check: Check): string | undefined {
  const { verdict, note, tried, needs_newer_server, condition } = check;
  if (note || needs_newer_server) return note;
  if (verdict === "works") return condition ? undefined : "What was checked passes as it is.";
  const isTold = verdict === "fixable" || (tried.length > 0 && !check.untried);
  return isTold ? undefined : describeNoCure(check);
}

interface Props {
  id: string;
  check: Check;
  hunks?: Hunk[];
  /** The one cure stands above, for all subjects. */
  hasSharedCure: boolean;
}

export function CheckCard({ id, check, hunks, hasSharedCure }: Props) {
  const { subject, verdict, tried, baseline, untried = [], similar = [], report_commands = [] } = check;
  const fix = anyFix(check);
  const state = [describeState(check), baseline && BASELINE_WORDS[baseline]].filter(Boolean).join(" ");
  const advice =
    verdict === "works" && !fix ? check.findings.flatMap(({ next }) => next ?? []) : check.advice;
  const isOnlyAdvice = (text: string): boolean => !untried.some(({ step }) => text.includes(step));
  return (
    <section id={id} class="card check" aria-label={subject}>
      <h3>
        <VerdictBadge verdict={verdict} /> <Text prose text={nameWithCondition(check)} />
      </h3>
      <Part title="What it needs" sentences={describeAbilities(check.abilities)} />
      <Causes check={check} />
      {fix && !hasSharedCure && (
        <FixPart title={FIX_TITLES[verdict]} name={`the fix for ${subject}`} fix={fix} hunks={hunks} />
      )}
      {state && <Prose class="padded" text={state} />}
      {untried.map((change) => (
        <Part key={change.step} title="What to change" hint="not tried">
          <Prose text={change.step} />
          <HowTo {...change} name={`the change for ${subject}`} />
        </Part>
      ))}
      <Part title="Tried, and did not help" sentences={tried} />
      <Part title="Advice" hint="not tried" sentences={[...new Set(advice)].filter(isOnlyAdvice)} />
      <Part title="To report it" hint="make the smallest case and a bundle">
        {report_commands.map((line, index) => (
          <Command key={line} line={line} name={`step ${index + 1} of the report on ${subject}`} />
        ))}
      </Part>
      <Part title="Exchanges with the same faults">
        {similar.length > 0 && <Prose text={similar.join(", ")} keep={200} />}
      </Part>
    </section>
  );
}
