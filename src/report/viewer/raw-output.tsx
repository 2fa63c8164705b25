import type { Span } from "../../model/reading.js";
import type { Result } from "../../model/result.js";
import { LongText } from "./text.js";

/** Cuts the span that holds `offset` in two, so that a sign can stand between them. */
function splitAt(spans: Span[], offset = -1): Span[] {
  return spans.flatMap((span) =>
    span.start < offset && offset < span.end
      ? [
          { ...span, end: offset },
          { ...span, start: offset },
        ]
      : [span],
  );
}

export function RawOutput({ result: { raw, spans, blocked_at: blockedAt } }: { result: Result }) {
  const refusal = <mark class="refusal">refused here</mark>;
  const shown = splitAt(spans ?? [{ type: "content", start: 0, end: raw?.length ?? 0 }], blockedAt);
  return (
    <section aria-label="Raw output">
      <h3>
        Raw output
        <span class="legend">
          {[...new Set(spans?.map(({ type }) => type))].map((type) => (
            <span key={type} class={`span-${type}`}>
              {type}
            </span>
          ))}
        </span>
      </h3>
      {raw === null ? (
        <p class="muted">Not known.</p>
      ) : (
        <pre class="card">
          {shown.map(({ type, start, end }) => (
            <span key={start}>
              {start === blockedAt && refusal}
              <span class={spans && `span-${type}`} title={spans && type}>
                <LongText text={raw.slice(start, end)} />
              </span>
            </span>
          ))}
          {blockedAt === raw.length && refusal}
        </pre>
      )}
    </section>
  );
}
