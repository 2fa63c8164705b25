import type { Result } from "../../model/result.js";
import { LongText } from "./text.js";

export function Findings({ result: { findings, attempts } }: { result: Result }) {
  if (findings.length === 0) return null;
  return (
    <section aria-label="Findings">
      <h3>Findings</h3>
      {findings.map(
        ({ rule, severity, layer, message, evidence, next, expected, attempts: modes = [] }, index) => (
          <div key={index} class={`card finding ${severity}`}>
            <p>
              <strong>{rule}</strong>{" "}
              <span class="layer">{layer === "unknown" ? "layer unknown" : layer}</span>{" "}
              <span class="muted">
                {expected ? "expected by the case" : severity}
                {modes.length > 0 && modes.length < attempts.length && `, ${modes.join(" and ")} only`}
              </span>
            </p>
            <p>{message}</p>
            {evidence.quotes?.slice(0, 1).map((quote) => (
              <figure key={quote.in}>
                <figcaption class="muted">
                  {quote.in}, from character {quote.offset}
                </figcaption>
                <pre>
                  <LongText text={quote.text} />
                </pre>
              </figure>
            ))}
            {next && findings.findIndex((other) => other.next === next) === index && (
              <p class="muted">Next: {next}</p>
            )}
          </div>
        ),
      )}
    </section>
  );
}
