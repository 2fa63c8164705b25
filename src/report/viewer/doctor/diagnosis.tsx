// The page of `conform doctor`: the one cure, what was checked, and then all that is known of each subject.
import type { ComponentChildren } from "preact";
import type { Check } from "../../../core/diagnosis.js";
import { describeTrials, nameCure } from "../../diagnosis-words.js";
import type { DoctorPage, UnfinishedRun } from "../../page/about.js";
import { Prose, Text } from "../parts/text.js";
import { CheckCard } from "./check-card.js";
import { FixPart } from "./fix.js";
import { asRemarks } from "./parts.js";
import { describeSetUps } from "./set-ups.js";
import { nameWithCondition, summarize, VERDICTS, VerdictBadge } from "./verdicts.js";

const anchorOf = (index: number): string => `check-${index + 1}`;

function Page({ headline, at, children }: { headline: string; at?: string; children: ComponentChildren }) {
  return (
    <div class="doctor">
      <header class="top flow">
        <h1>conform doctor</h1>
      </header>
      <main>
        <div class="overview">
          <Prose as="h2" text={headline} />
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
                <Prose as="b" text={nameWithCondition(check)} />
                <Prose as="span" class="message muted" text={check.cause?.slice(0, 400) ?? ""} />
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
        <dl key={index} class="card set-up terms">
          {facts.map(([name, value]) => (
            <div key={name}>
              <dt class="muted">{name}</dt>
              <Prose as="dd" text={value} />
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
          <Prose as="h3" text={nameCure(fix, checks)} />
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
          {asRemarks(remarks)}
        </section>
      )}
    </Page>
  );
}

const STILL_RUNNING = "It is still running, or it was stopped. Reload this page once it has ended.";

export function Unfinished({ at, reason }: UnfinishedRun) {
  return (
    <Page headline={reason ? "The last run could not finish" : "The last run has not finished"} at={at}>
      <p class="card notice error" role="alert">
        <Text prose text={reason ?? STILL_RUNNING} />
      </p>
      <p class="note">The verdicts of the run before it are not shown, since they may no longer hold.</p>
    </Page>
  );
}
