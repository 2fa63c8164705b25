// One subject: why it fails, the fix to copy, and what was tried in vain.
import type { ComponentChildren } from "preact";
import type { Fix } from "../../../core/diagnosis.js";
import type { Finding } from "../../../core/result.js";
import { anyFix, withKnownFault } from "../../diagnosis-words.js";
import type { PageCheck } from "../../page/about.js";
import { Command } from "../parts/command.js";
import { LayerTag, Sign, toneOfFinding } from "../parts/status.js";
import { Text } from "../parts/text.js";
import { TemplateDiff } from "./template-diff.js";
import { VerdictBadge } from "./verdicts.js";

const FIX_TITLES = {
  works: "The fix for its warnings",
  fixable: "The fix",
  broken: "The fix for its other faults",
};
const PLACES = {
  puppet: "tried with a scripted model",
  live: "tried on the live model",
  recording: "Tried on the recorded reply",
};

function Part({ title, hint, children }: { title: string; hint?: string; children: ComponentChildren }) {
  return (
    <div class="check-part">
      <h4>
        {title} {hint && <span class="muted">{hint}</span>}
      </h4>
      {children}
    </div>
  );
}

function Sentences({ items }: { items: string[] }) {
  return (
    <ul class="sentences">
      {items.map((item) => (
        <li key={item}>
          <Text prose text={item} />
        </li>
      ))}
    </ul>
  );
}

function ListPart({ items, ...part }: { title: string; hint?: string; items: string[] }) {
  if (items.length === 0) return null;
  return (
    <Part {...part}>
      <Sentences items={items} />
    </Part>
  );
}

function FindingLine({ finding, isUncured }: { finding: Finding; isUncured?: boolean }) {
  const tone = toneOfFinding(finding);
  return (
    <div class={`finding ${tone}`}>
      <Sign tone={tone} />
      <p>
        <strong class="rule">{finding.rule}</strong> <LayerTag layer={finding.layer} />{" "}
        {isUncured && <b>Not cured. </b>}
        <Text prose text={withKnownFault(finding)} keep={300} />
      </p>
    </div>
  );
}

function Causes({ check: { verdict, findings, cause } }: { check: PageCheck }) {
  const main = findings.find(({ message }) => message === cause);
  const others = findings.filter((finding) => finding !== main);
  if (cause === undefined && others.length === 0) return null;
  return (
    <Part title={verdict === "works" ? "Warnings" : "What goes wrong"}>
      {main ? (
        <FindingLine finding={main} isUncured={verdict === "broken"} />
      ) : (
        cause && (
          <p>
            <Text prose text={cause} keep={300} />
          </p>
        )
      )}
      {others.map((finding, index) => (
        <FindingLine key={index} finding={finding} />
      ))}
    </Part>
  );
}

function FixPart({ check, fix }: { check: PageCheck; fix: Fix }) {
  const { subject, verdict, templateDiff } = check;
  return (
    <Part title={FIX_TITLES[verdict]} hint={PLACES[fix.verified_on]}>
      <Sentences items={fix.steps} />
      {fix.command && <Command line={fix.command} name={`the fix for ${subject}`} />}
      {fix.caveats.map((caveat) => (
        <p key={caveat} class="muted">
          <Text prose text={caveat} />
        </p>
      ))}
      {fix.template && templateDiff && <TemplateDiff file={fix.template} hunks={templateDiff} />}
    </Part>
  );
}

/** Where there is a note, it says why nothing was tried or checked. */
function describeState({ verdict, note, tried }: PageCheck): string | undefined {
  if (note) return note;
  if (verdict === "works") return "What was checked passes as it is.";
  return verdict === "broken" && tried.length === 0 ? "No change is known that could cure it." : undefined;
}

export function CheckCard({ id, check }: { id: string; check: PageCheck }) {
  const { subject, verdict, findings, tried, advice = [], similar = [], report_commands = [] } = check;
  const fix = anyFix(check);
  const state = describeState(check);
  const untried = verdict === "works" && !fix ? findings.flatMap(({ next }) => next ?? []) : advice;
  return (
    <section id={id} class="card check" aria-label={subject}>
      <h3>
        <VerdictBadge verdict={verdict} />{" "}
        <Text prose text={check.condition ? `${subject}, ${check.condition}` : subject} />
      </h3>
      <Causes check={check} />
      {fix && <FixPart check={check} fix={fix} />}
      {state && (
        <p class="check-part">
          <Text prose text={state} />
        </p>
      )}
      <ListPart title="Tried, and did not help" items={tried} />
      <ListPart title="Advice" hint="not tried" items={[...new Set(untried)]} />
      {report_commands.length > 0 && (
        <Part title="To report it" hint="make the smallest case and a bundle">
          {report_commands.map((line, index) => (
            <Command key={line} line={line} name={`step ${index + 1} of the report on ${subject}`} />
          ))}
        </Part>
      )}
      {similar.length > 0 && (
        <Part title="Exchanges with the same faults">
          <p>
            <Text prose text={similar.join(", ")} keep={200} />
          </p>
        </Part>
      )}
    </section>
  );
}
