// The page of `conform doctor`: a line for each subject, and then all that is known of each.
import { useLayoutEffect } from "preact/hooks";
import { describeTrials } from "../../diagnosis-words.js";
import type { DoctorPage, PageCheck } from "../../page/about.js";
import { Text } from "../parts/text.js";
import { CheckCard } from "./check-card.js";
import { summarize, VERDICTS, VerdictBadge } from "./verdicts.js";

const anchorOf = (index: number): string => `check-${index + 1}`;

function VerdictList({ checks }: { checks: PageCheck[] }) {
  return (
    <nav aria-label="Verdicts">
      <ul class="card rows">
        {checks.map(({ subject, verdict, cause = "" }, index) => (
          <li key={index}>
            <a class="problem" href={`#${anchorOf(index)}`}>
              <VerdictBadge verdict={verdict} />
              <span>
                <b>
                  <Text prose text={subject} />
                </b>
                <span class="message muted">
                  <Text prose text={cause.slice(0, 400)} />
                </span>
              </span>
            </a>
          </li>
        ))}
      </ul>
    </nav>
  );
}

export function Diagnosis({ checks, notes }: DoctorPage) {
  const sorted = VERDICTS.flatMap((verdict) => checks.filter((check) => check.verdict === verdict));
  const servers = [...new Set(checks.map(({ server }) => server))];
  const remarks = [...describeTrials(checks), ...notes];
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
            <Text prose text={summarize(checks)} />
          </h2>
          <p class="muted">
            Checked on <Text prose text={servers.join(", ")} />.
          </p>
          {sorted.length > 1 && <VerdictList checks={sorted} />}
          {sorted.map((check, index) => (
            <CheckCard key={index} id={anchorOf(index)} check={check} />
          ))}
          {remarks.length > 0 && (
            <section aria-label="Limits of this check">
              <h3>Limits of this check</h3>
              {remarks.map((remark) => (
                <p key={remark} class="muted">
                  <Text prose text={remark} />
                </p>
              ))}
            </section>
          )}
        </div>
      </main>
    </div>
  );
}
