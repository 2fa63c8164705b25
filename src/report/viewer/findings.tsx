import type { Finding, Result } from "../../model/result.js";
import { fold } from "../folding.js";
import { LongText } from "./text.js";
import { linkTo } from "./url-state.js";

function Summary({ finding, result }: { finding: Finding; result: Result }) {
  const { rule, severity, layer, message, expected, attempts: modes = [] } = finding;
  return (
    <>
      <p>
        <strong>{rule}</strong> <span class="layer">{layer === "unknown" ? "layer unknown" : layer}</span>{" "}
        <span class="muted">
          {expected ? "expected by the case" : severity}
          {modes.length > 0 && modes.length < result.attempts.length && `, ${modes.join(" and ")} only`}
        </span>
      </p>
      <p>{message}</p>
    </>
  );
}

function Evidence({ evidence: { quotes = [], differences = [] } }: Finding) {
  // Differences between replies have their own table. Only the prompt's are shown here.
  const prompt = differences.find(({ path }) => path === "prompt");
  const figures = prompt
    ? [
        ["as generated", String(prompt.expected)],
        [`as rendered again, near character ${quotes[0]?.offset}`, String(prompt.actual)],
      ]
    : quotes
        .slice(0, 1)
        .map((quote) => [
          quote.offset > 0 ? `${quote.in}, from character ${quote.offset}` : quote.in,
          quote.text,
        ]);
  return (
    <>
      {figures.map(([caption, text = ""]) => (
        <figure key={caption}>
          <figcaption class="muted">{caption}</figcaption>
          <pre>
            <LongText text={text} />
          </pre>
        </figure>
      ))}
    </>
  );
}

export function Findings({ result }: { result: Result }) {
  if (result.findings.length === 0) return null;
  return (
    <section aria-label="Findings">
      <h3>Findings</h3>
      {fold(result).map(({ finding, consequences }, index) => (
        <div key={index} class={`card finding ${finding.severity}`}>
          <Summary finding={finding} result={result} />
          <Evidence {...finding} />
          {finding.caused_by && (
            <p>
              It follows from{" "}
              <a href={linkTo({ case: finding.caused_by.case, target: result.target })}>
                {finding.caused_by.rule} in {finding.caused_by.case}
              </a>
              .
            </p>
          )}
          {finding.next && <p class="muted">Next: {finding.next}</p>}
          {consequences.length > 0 && (
            <details>
              <summary>It leads to {[...new Set(consequences.map(({ rule }) => rule))].join(", ")}</summary>
              {consequences.map((consequence, place) => (
                <Summary key={place} finding={consequence} result={result} />
              ))}
            </details>
          )}
        </div>
      ))}
    </section>
  );
}
