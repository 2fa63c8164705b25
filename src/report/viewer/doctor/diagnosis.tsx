// The page of `conform doctor`: the one cure, what was checked, and then all that is known of each subject.
import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Check } from "../../../core/diagnosis.js";
import { describeTrials, nameCure } from "../../diagnosis-words.js";
import type { DoctorPage, UnfinishedRun } from "../../page/about.js";
import { Text } from "../parts/text.js";
import { CheckCard } from "./check-card.js";
import { FixPart } from "./fix.js";
import { Remarks } from "./parts.js";
import { describeSetUps } from "./set-ups.js";
import { nameWithCondition, summarize, VERDICTS, VerdictBadge } from "./verdicts.js";

const anchorOf = (index: number): string => `check-${index + 1}`;

function Page({ headline, at, children }: { headline: string; at?: string; children: ComponentChildren }) {
  useLayoutEffect(() => {
    document.title = "conform doctor";
  }, []);
  return (
    <div class="doctor">
      <header class="top">
        <h1>conform doctor</h1>
      </header>
      <main>
        <div class="overview">
          <h2>
            <Text prose text={headline} />
          </h2>
          {at && (
            <time class="muted" dateTime={at}>
              {new Date(at).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "long" })}
            </time>
          )}
          {children}
        </div>
      </main>
    </div>
  );
}

function VerdictList({ checks }: { checks: Check[] }) {
  return (
    <nav aria-label="Verdicts">
      <h3>Verdicts</h3>
      <ul class="card rows">
        {checks.map((check, index) => (
          <li key={index}>
            <a class="problem" href={`#${anchorOf(index)}`}>
              <VerdictBadge verdict={check.verdict} />
              <span>
                <b>
                  <Text prose text={nameWithCondition(check)} />
                </b>
                <span class="message muted">
                  <Text prose text={check.cause?.slice(0, 400) ?? ""} />
                </span>
              </span>
            </a>
          </li>
        ))}
      </ul>
    </nav>
  );
}

function SetUps({ checks }: { checks: Check[] }) {
  return (
    <section aria-label="What was checked">
      <h3>What was checked</h3>
      {describeSetUps(checks).map((facts, index) => (
        <dl key={index} class="card set-up">
          {facts.map(([name, value]) => (
            <div key={name}>
              <dt class="muted">{name}</dt>
              <dd>
                <Text prose text={value} />
              </dd>
            </div>
          ))}
        </dl>
      ))}
    </section>
  );
}

export function Diagnosis({ diagnosis: { checks, fix, notes, checked_at }, templateDiffs }: DoctorPage) {
  const sorted = VERDICTS.flatMap((verdict) => checks.filter((check) => check.verdict === verdict));
  const remarks = [...describeTrials(checks), ...notes];
  return (
    <Page headline={summarize(checks)} at={checked_at}>
      {fix && (
        <section class="card check cure" aria-label="The cure">
          <h3>
            <Text prose text={nameCure(fix, checks)} />
          </h3>
          <FixPart title="What to change" name="the cure" fix={fix} hunks={templateDiffs.find(Boolean)} />
        </section>
      )}
      <SetUps checks={checks} />
      {sorted.length > 1 && <VerdictList checks={sorted} />}
      {sorted.map((check, index) => (
        <CheckCard
          key={index}
          id={anchorOf(index)}
          check={check}
          hunks={templateDiffs[checks.indexOf(check)]}
          hasSharedCure={fix !== undefined}
        />
      ))}
      {remarks.length > 0 && (
        <section aria-label="Limits of this check">
          <h3>Limits of this check</h3>
          <Remarks items={remarks} />
        </section>
      )}
    </Page>
  );
}

export function Unfinished({ at, reason }: UnfinishedRun) {
  return (
    <Page headline={reason ? "The last run could not finish" : "The last run has not finished"} at={at}>
      <p class="card notice error" role="alert">
        <Text
          prose
          text={reason ?? "It is still running, or it was stopped. Reload this page once it has ended."}
        />
      </p>
      <p class="note">The verdicts of the run before it are not shown, since they may no longer hold.</p>
    </Page>
  );
}
